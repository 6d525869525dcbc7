#define LAUNCHER whole_group
#define FILE_NAME file_a
#include "library.h"
