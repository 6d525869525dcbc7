/* Compiles only as C++17 or later. */
#include <cuonce.h>

#if defined(WANTS_CORE) != defined(CUONCE_NO_LAUNCH_HOOK)
#error "the launch hook must be off for cuonce::core alone"
#endif
