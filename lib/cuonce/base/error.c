/* Each thread's message. It reads from the outside in: device, constant, cause, cure. */
#define CUONCE_DEFINING_ERRORS
#include "base.h"

#include <stdarg.h>

/* A longer cause loses its start, as the cure is at its end. The rest of the message is left for
   the words that say where it happened. */
enum { LONGEST_CAUSE = MESSAGE_SIZE / 2 - 1 };

static __thread struct {
    char message[MESSAGE_SIZE];
    uint64_t count;
    const cuonce_group *named_group; /* that the message names already */
    bool muted;
} failure;

int cuonce_version(void)
{
    cuonce_start();
    return CUONCE_VERSION;
}

const char *cuonce_status_name(cuonce_status status)
{
#define NAME(enumerator) \
    case enumerator:     \
        return #enumerator
    cuonce_start();
    switch (status) {
        NAME(CUONCE_OK);
        NAME(CUONCE_NO_DEVICE);
        NAME(CUONCE_TOO_EARLY);
        NAME(CUONCE_FILL_FAILED);
        NAME(CUONCE_RECURSIVE);
        NAME(CUONCE_FORKED);
        NAME(CUONCE_CAPTURING);
        NAME(CUONCE_MISUSE);
        NAME(CUONCE_CUDA_ERROR);
        NAME(CUONCE_NO_MEMORY);
        NAME(CUONCE_TOO_LATE);
        NAME(CUONCE_MISMATCH);
    }
#undef NAME
    return "unknown status";
}

const char *cuonce_error_message(void)
{
    cuonce_start();
    return failure.message;
}

uint64_t cuonce_failure_count(void)
{
    return failure.count;
}

void cuonce_mute(bool on)
{
    failure.muted = on;
}

/* The text is built apart, as the arguments may point into the message. */
cuonce_status cuonce_fail(cuonce_status status, const char *format, ...)
{
    char text[LONGEST_CAUSE + 1] = "", *whole = NULL;
    va_list arguments;
    cuonce_start();
    if (failure.muted)
        return status;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    if (length > LONGEST_CAUSE && vasprintf(&whole, format, arguments) == length) {
        const char *end = whole + length - (LONGEST_CAUSE - 3);
        while ((*end & 0xc0) == 0x80) /* inside a character of UTF-8 */
            end++;
        stpcpy(stpcpy(text, "..."), end);
        free(whole);
    }
    va_end(arguments);
    memcpy(failure.message, text, strlen(text) + 1);
    failure.count++;
    failure.named_group = NULL;
    return status;
}

cuonce_status cuonce_blame(cuonce_status status, const char *format, ...)
{
    if (status == CUONCE_OK || failure.muted)
        return status;
    char text[MESSAGE_SIZE] = "";
    const size_t taken = strlen(failure.message) + strlen(": ");
    va_list arguments;
    va_start(arguments, format);
    if (taken < sizeof text) {
        vsnprintf(text, sizeof text - taken, format, arguments);
        stpcpy(stpcpy(text + strlen(text), ": "), failure.message);
        memcpy(failure.message, text, strlen(text) + 1);
    }
    va_end(arguments);
    return status;
}

cuonce_status cuonce_blame_constant(cuonce_status status, const cuonce_constant *constant,
                                    const char *file)
{
    if (status == CUONCE_OK)
        return status;
    failure.named_group = constant->group;
    return cuonce_blame(status, "constant '%s' of group '%s', in %s", constant->name,
                        constant->group->name, file);
}

cuonce_status cuonce_blame_group(cuonce_status status, const cuonce_group *group)
{
    if (status == CUONCE_OK || failure.named_group == group)
        return status;
    failure.named_group = group;
    return cuonce_blame(status, "group '%s'", group->name);
}
