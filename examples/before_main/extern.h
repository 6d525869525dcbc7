/* A library's extended-range constants. constructor.cu defines them and reader.cu reads them, which
   needs -rdc. */
#include <extrange/number.h>

extern __constant__ er_t ONE, HALF, TOLERANCE;
