#include "seen_unit.h"

static __constant__ unsigned char first[THREAD_BYTES], second[THREAD_BYTES];
CUONCE_PER_THREAD(first);
CUONCE_PER_THREAD(second);

CUONCE_DECLARE(int[PHASE_WORDS], phase);
CUONCE_DEFINE_GROUP(phases);
CUONCE_DEFINE(phases, phase, {});

PROBE(first)
PROBE(second)
PROBE(phase)
const readable thread_symbols[THREAD_SYMBOLS] = {READABLE(first), READABLE(second)};
const readable phase_words = READABLE(phase);

cuonce_status set_phase(int every_word)
{
    int words[PHASE_WORDS];
    for (int &word : words)
        word = every_word;
    return CUONCE_SET(phase, &words);
}
