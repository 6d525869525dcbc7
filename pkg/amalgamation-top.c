/* libcuonce in two files, cuonce.h and cuonce.c. Compile this one as C11 or later, with CUDA's
   headers on the path, and link the CUDA runtime. clang needs -fexceptions. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef __clang__
#pragma GCC optimize("exceptions")
#define CUONCE_UNWINDS_
#endif
