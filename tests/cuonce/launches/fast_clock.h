/* A clock that lets libcuonce's ten seconds pass in half a second. The linker diverts the calls of
   a program that holds libcuonce's objects, so CUDA keeps the true time. */
#ifndef LAUNCHES_FAST_CLOCK_H
#define LAUNCHES_FAST_CLOCK_H

/* Call it before libcuonce, and before any thread starts. */
void hurry(void);

/* By that clock. */
double seconds(void);

/* How often this thread has slept in libcuonce. */
int sleeps(void);

#endif
