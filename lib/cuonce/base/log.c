/* Lines for stderr. Printing may block, so they wait until their thread has let the mutex go. */
#include "base.h"

#include <stdarg.h>

enum { CAUSES_REMEMBERED = 64 };

bool cuonce_logging, cuonce_has_spoken;
static __thread char unprinted[MESSAGE_SIZE + 512];

void cuonce_say(const char *format, ...)
{
    char line[MESSAGE_SIZE + 256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    const size_t length = strlen(unprinted);
    snprintf(unprinted + length, sizeof unprinted - length, "cuonce: %s\n", line);
    STORE(cuonce_has_spoken, true, RELAXED);
}

void cuonce_say_refused(const char *what)
{
    static uint64_t causes[CAUSES_REMEMBERED];
    static size_t count;
    const char *const message = cuonce_error_message();
    uint64_t cause = 1;
    ASSERT_LOCKED();
    for (const char *byte = message; *byte; byte++)
        cause = cause * 1000003 + (unsigned char)*byte;
    for (size_t i = 0; i < CAUSES_REMEMBERED; i++)
        if (causes[i] == cause)
            return;
    causes[count++ % CAUSES_REMEMBERED] = cause;
    cuonce_say("%s was refused: %s", what, message);
}

void cuonce_flush_log(void)
{
    ASSERT_UNLOCKED();
    if (*unprinted)
        fputs(unprinted, stderr);
    *unprinted = '\0';
}

void cuonce_stop(const char *what)
{
    cuonce_unlock();
    fprintf(stderr, "cuonce: %s: %s\n", what, cuonce_error_message());
    abort();
}
