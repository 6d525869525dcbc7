/* The parts of the model test that need the launch hook. */
#ifndef TESTS_LAUNCH_MODEL_H
#define TESTS_LAUNCH_MODEL_H

#include "model.h"
#include "seen_unit.h"
#include "tests/cuonce/launches/library/steps.h"

/* model_launches.c */
cudaStream_t either_stream(const struct episode *episode);
/* As start_reading, by any form of launch or by a replay. */
struct read *read_in_any_form(struct episode *episode, const char *file,
                              const struct readable *what, cudaStream_t stream);
void launch_without_hook(struct episode *episode);
struct read *read_astray(struct episode *episode, bool of_gain, cudaStream_t stream);

/* model_per_thread.c */
void use_per_thread(struct episode *episode);

#endif
