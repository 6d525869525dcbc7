/* The Test Anything Protocol, as Automake's driver reads it. */
#ifndef TESTS_TAP_H
#define TESTS_TAP_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One result, named by the format. Returns `passed`. */
bool tap_ok(bool passed, const char *format, ...) __attribute__((format(printf, 2, 3)));
void tap_skip(const char *name, const char *reason);
void tap_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the plan. Returns main's exit status. */
int tap_done(void);

#ifdef __cplusplus
}
#endif

#endif
