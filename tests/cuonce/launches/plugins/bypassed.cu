/* It is compiled so that its launches reach CUDA under names that the linker does not divert, as
   they might with a toolkit that is yet to come. */
#include <cuonce.h>

CUONCE_DECLARE(int, gain);
CUONCE_DEFINE_GROUP(settings);
CUONCE_DEFINE(settings, gain, 1);
