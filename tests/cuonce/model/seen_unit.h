/* One more file of the library under test, for the programs that have the launch hook. */
#ifndef TESTS_SEEN_UNIT_H
#define TESTS_SEEN_UNIT_H

#include "tests/cuonce/fixture/constants.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { THREAD_SYMBOLS = 2, THREAD_BYTES = 64, PHASE_WORDS = 8 };

/* Each is an array of THREAD_BYTES bytes, and per thread. */
extern const struct readable thread_symbols[THREAD_SYMBOLS];

/* `int phase[PHASE_WORDS]` starts as zeros, in a plain group of its own. */
extern const struct readable phase_words;
cuonce_status set_phase(int every_word);

#ifdef __cplusplus
}
#endif

#endif
