/* libcuonce in two files, cuonce.h and cuonce.c. Compile this one as C11 or later, with
   -fexceptions and CUDA's headers on the path, and link the CUDA runtime. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
