/* Per-thread symbols, and no group. */
#include "library.h"

__constant__ char job[TEXT_SIZE] = "initial";
CUONCE_PER_THREAD(job);
STARTS_AS(job, "initial")

namespace settings
{
static __constant__ char option[TEXT_SIZE] = "initial";
}
CUONCE_PER_THREAD(settings::option);
using settings::option;
STARTS_AS(option, "initial")

static __constant__ unsigned char sheet[SHEET_SIZE];
CUONCE_PER_THREAD(sheet);

/* As if from a header: default_stream.cu has the same two lines. */
static __constant__ char each[TEXT_SIZE];
CUONCE_PER_THREAD(each);

LAUNCHER(job)
LAUNCHER(option)
LAUNCHER(sheet)
LAUNCHER(each)
const variable job_text = VARIABLE(job), option_text = VARIABLE(option),
               sheet_bytes = VARIABLE(sheet), each_in_threaded = VARIABLE(each);
