/* These two mean nothing, and must do no harm. */
#define CUONCE_CHECK_LAUNCHES 1
#define CUONCE_CHECKED 2

#define CUONCE_PER_FILE
#define LAUNCHER per_file
#define FILE_NAME file_b
#include "library.h"
