#include "fast_clock.h"

#include <pthread.h>
#include <stdint.h>
#include <time.h>

int __real_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);
int __real_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *deadline);
int __wrap_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *deadline);

#define SECOND INT64_C(1000000000)
static int64_t speed = 1;
static _Thread_local int sleep_count;

static struct timespec scaled(const struct timespec *time, int64_t times, int64_t over)
{
    const int64_t count = (time->tv_sec * SECOND + time->tv_nsec) * times / over;
    return (struct timespec){count / SECOND, count % SECOND};
}

void hurry(void)
{
    speed = 20;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    const int result = __real_clock_gettime(clock, time);
    if (clock == CLOCK_MONOTONIC)
        *time = scaled(time, speed, 1);
    return result;
}

int __wrap_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *deadline)
{
    const struct timespec true_deadline = scaled(deadline, 1, speed);
    sleep_count++;
    return __real_pthread_cond_timedwait(condition, mutex, &true_deadline);
}

double seconds(void)
{
    struct timespec now;
    __wrap_clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / (double)SECOND;
}

int sleeps(void)
{
    return sleep_count;
}
