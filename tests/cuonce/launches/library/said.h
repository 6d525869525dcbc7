/* What libcuonce has printed. A scenario's stderr is a file, which must be empty in the end. */
#ifndef LAUNCHES_SAID_H
#define LAUNCHES_SAID_H

#ifdef __cplusplus
extern "C" {
#endif

/* How many lines have this text. Every line must be libcuonce's. */
int lines_with(const char *text);

void forget_lines(void);

/* Checks that there is one line, and that it has this text. Then forgets it. */
void said_only(const char *text);

#ifdef __cplusplus
}
#endif

#endif
