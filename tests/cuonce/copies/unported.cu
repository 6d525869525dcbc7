/* A file that never includes cuonce.h. */
#include "text.h"

static __constant__ char foreign[TEXT_SIZE] = "initial";
STARTS_AS(foreign, "initial")
LAUNCHER(foreign)
extern const variable foreign_text = VARIABLE(foreign);

#ifdef __CUDACC_RDC__
extern __constant__ char job[TEXT_SIZE];
LAUNCHER(job)
static const variable job_here = VARIABLE(job);
extern const variable *const job_by_extern = &job_here;
#else
extern const variable *const job_by_extern = nullptr;
#endif
