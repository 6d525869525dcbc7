/* Scenarios: tests that each need a fresh process, and run on the stand-in and on real CUDA alike.
   One passes if it ends with status 0 and has printed nothing. */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include <cuonce/status.h>

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum where {
    HOST = 1, /* with every GPU hidden */
    STANDIN = 2,
    REAL = 4,
    TWO_GPUS = 8, /* on real CUDA too, where it has two devices */
    SLEEPS = 16,  /* it spends seconds asleep, so it runs beside the others */
    BOTH = STANDIN | REAL
};

struct scenario {
    const char *name;
    unsigned where;
    void (*run)(void);
};

/* For main: runs each in a child, or is that child. */
int run_scenarios(const struct scenario *scenarios, size_t count, char *const *argv);
#define SCENARIO_MAIN(scenarios)                                                        \
    int main(int argc, char **argv)                                                     \
    {                                                                                   \
        (void)argc;                                                                     \
        return run_scenarios(scenarios, sizeof(scenarios) / sizeof *(scenarios), argv); \
    }

/* Whether this process is that scenario's. For constructors. */
bool in_scenario(const char *name);

/* These end the process on failure. */
#define CHECK(condition) ((condition) ? (void)0 : scenario_fail(__FILE__, __LINE__, #condition))
#define OK(call) GIVES(CUONCE_OK, call)
#define GIVES(status, call) scenario_expect(__FILE__, __LINE__, #call, status, call)
#define SAYS(text) scenario_says(__FILE__, __LINE__, text)
__attribute__((noreturn)) void scenario_fail(const char *file, int line, const char *what);
void scenario_expect(const char *file, int line, const char *what, cuonce_status expected,
                     cuonce_status status);
void scenario_says(const char *file, int line, const char *text);

/* Ends the process, and the scenario counts as skipped. */
__attribute__((noreturn)) void scenario_skip(const char *reason);

/* Whether the toolkit and the driver both have this CUDA version, such as 12040. */
bool has_cuda(int version);
/* Skips the scenario if not. The reason names `feature`, such as "green contexts". */
void need_cuda(int version, const char *feature);

/* Runs work(0) to work(count - 1) in threads that start at the same moment, and joins them. */
void in_threads(int count, void (*work)(int index));

/* Runs `work` in a thread, until `join`. */
pthread_t spawn(void (*work)(void));
void join(pthread_t thread);

/* As spawn, and returns once `work` has. ThreadSanitizer sees no ordering in that until the join,
   so the code under test must supply its own. Once a scenario. */
pthread_t spawn_and_wait(void (*work)(void));

/* Runs `work` in a forked child, and checks that it ends with status 0. */
void in_child(void (*work)(void));

/* Lets other threads run for a while. It does not show that one has started, or is blocked. */
void linger(void);

/* A flag that one thread raises and another waits for. */
void raise_flag(int *flag);
void await_flag(const int *flag);
bool flag_is_up(const int *flag);

/* For a callback: raises `has_paused`, awaits `may_resume`, and returns 0. */
extern int has_paused, may_resume;
int pause_inside(void);

#ifdef __cplusplus
}
#endif

#endif
