/* The kinds of arguments that the sweeps draw, and what is promised for each. */
#ifndef TESTS_EXTRANGE_SERIES_KINDS_H
#define TESTS_EXTRANGE_SERIES_KINDS_H

#include "ways.h"

#include <tests/support/random.h>

/* Replaces the cases by some of each kind, for 2F1 or else 1F1: 40 times as many under
   CUONCE_LONG_TESTS=1. */
void series_draw(struct series_cases *cases, bool gauss, struct random *random);

/* The name of the kind to which a case of the latest draw belongs. */
const char *series_kind_of(const struct series_cases *cases, size_t index);

/* Reports, for each kind in the latest draw, whether the results keep its promise. A NaN in `right`
   counts as a NaN in the results. */
void series_judge_kinds(const struct series_cases *cases, const char *way, const er_t *results,
                        const er_t *right);

#endif
