/* Extended-range constants as a library first had them: extern here, defined in one .cu file and
   read in another, which needs -rdc. reader.cu links with constructor.cu, or with bind.cu. */
#include <extrange/number.h>

extern __constant__ er_t ONE, HALF, TOLERANCE;

/* What an entry point calls before it launches. */
void first_use();
