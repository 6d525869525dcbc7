#include "error.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#undef cuonce_fail
#undef cuonce_blame_constant

enum { MESSAGE_SIZE = 1024 };

static _Thread_local char message[MESSAGE_SIZE];
static _Thread_local uint64_t failure_count;
static _Thread_local bool muted;

const char *cuonce_status_name(cuonce_status status)
{
#define NAME(enumerator) [enumerator] = #enumerator
    static const char *const names[] = {
        NAME(CUONCE_OK),          NAME(CUONCE_NO_DEVICE), NAME(CUONCE_TOO_EARLY),
        NAME(CUONCE_FILL_FAILED), NAME(CUONCE_RECURSIVE), NAME(CUONCE_FORKED),
        NAME(CUONCE_CAPTURING),   NAME(CUONCE_MISUSE),    NAME(CUONCE_CUDA_ERROR),
        NAME(CUONCE_NO_MEMORY),   NAME(CUONCE_TOO_LATE),  NAME(CUONCE_MISMATCH),
    };
#undef NAME
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

const char *cuonce_error_message(void)
{
    return message;
}

uint64_t cuonce_failure_count(void)
{
    return failure_count;
}

void cuonce_mute(bool on)
{
    muted = on;
}

/* The text is built apart, as the arguments may point into the message. */
__attribute__((format(printf, 2, 0))) static void compose(bool keep_cause, const char *format,
                                                          va_list arguments)
{
    if (muted)
        return;
    char text[MESSAGE_SIZE] = "";
    vsnprintf(text, sizeof text, format, arguments);
    if (keep_cause) {
        strncat(text, ": ", sizeof text - 1 - strlen(text));
        const size_t length = strlen(text);
        memcpy(text + length, message, strnlen(message, sizeof text - 1 - length));
    }
    memcpy(message, text, sizeof message);
    failure_count++;
}

cuonce_status cuonce_fail(cuonce_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(false, format, arguments);
    va_end(arguments);
    return status;
}

cuonce_status cuonce_blame(cuonce_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(true, format, arguments);
    va_end(arguments);
    return status;
}

cuonce_status cuonce_blame_constant(cuonce_status status, const cuonce_constant *constant,
                                    const char *file)
{
    return cuonce_blame(status, "constant '%s' of group '%s', in %s", constant->name,
                        constant->group->name, file);
}

void *cuonce_allocate(size_t size, size_t align)
{
    void *memory;
    if (posix_memalign(&memory, align < sizeof(void *) ? sizeof(void *) : align, size) == 0)
        return memset(memory, 0, size);
    cuonce_fail(CUONCE_NO_MEMORY, "out of host memory for %zu bytes", size);
    return NULL;
}

cuonce_status cuonce_check_version(uint32_t version, const char *kind)
{
    if (version == CUONCE_RECORD_VERSION)
        return CUONCE_OK;
    return cuonce_fail(
        CUONCE_MISUSE,
        "a %s has version %u, not %d: make it with the macros of this library's cuonce.h", kind,
        (unsigned)version, CUONCE_RECORD_VERSION);
}
