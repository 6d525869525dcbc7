/* The GPU hook, the series tolerance and the choice of instruction set. */
#ifndef EXTRANGE_SETUP_H
#define EXTRANGE_SETUP_H

#include <cuonce/status.h>
#include <extrange/number.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Puts the library's constants in the current CUDA context. The library's own calls do that by
   themselves, and so does each launch that libcuonce's launch hook sees. Call this to get a status,
   and in each context before any other launch of a kernel that includes <extrange/device.h>. */
ER_API CUONCE_MUST_CHECK cuonce_status er_const_init(void);

/* The macro adds the caller, so that it fails where the caller's own copies cannot be filled. */
ER_API CUONCE_MUST_CHECK cuonce_status er_const_init_from(const cuonce_binary *caller);
#define er_const_init() er_const_init_from(CUONCE_CALLER)

/* The default tolerance. */
#define ER_SERIES_PREC 0x1p-53

/* The hypergeometric series stop when what is left is below `tolerance`, relative to the sum.
   Outside (0, 1) it returns CUONCE_MISUSE and changes nothing. Safe beside any other call: each
   call sees one tolerance throughout. */
ER_API cuonce_status er_set_series_prec(double tolerance);
ER_API double er_get_series_prec(void);

/* The CPU back end in use: "portable", "avx2" or "avx512". It is the best that the processor has,
   or the one that the environment variable EXTRANGE_BACKEND names, if the processor has that. */
ER_API const char *er_backend(void);

#ifdef __cplusplus
}
#endif

#endif
