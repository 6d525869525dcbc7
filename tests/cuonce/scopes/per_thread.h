#ifndef TESTS_PER_THREAD_H
#define TESTS_PER_THREAD_H

#include <cuonce.h>

/* cuonce_begin on stream 0, from a file whose default stream is the thread's. */
cuonce_status begin_on_default_stream(cuonce_scope *scope);

#endif
