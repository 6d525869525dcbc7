/* The life of the process: start-up, fork and exit. */
#include "base.h"

uint32_t cuonce_forks;
bool cuonce_forked, cuonce_exiting;
__thread cuonce_context_id_fn *cuonce_get_context_id;

static bool cuda_ended;
static uint64_t starter;     /* the thread that started CUDA */
static unsigned cuda_starts; /* under way or successful */

static void in_child(void)
{
    cuonce_forks++;
    cuonce_forked = cuda_starts > 0;
    cuonce_get_context_id = NULL;
    cuonce_forget_other_threads();
    cuonce_unlock();
}

static void register_fork_handlers(void)
{
    pthread_atfork(cuonce_lock, cuonce_unlock, in_child);
}

void cuonce_guard_fork(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handlers);
}

static void start_process(void)
{
    const char *const setting = getenv("CUONCE_LOG");
    STORE(cuonce_logging, setting && *setting && strcmp(setting, "0") != 0, RELAXED);
    cuonce_guard_fork();
}

void cuonce_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_process);
}

cuonce_status cuonce_may_call_cuda(void)
{
    if (cuonce_forked)
        return cuonce_fail(CUONCE_FORKED,
                           "this process was forked after CUDA started, and cannot use it: fork "
                           "before the first CUDA call, or exec in the child");
    if (cuda_ended)
        return cuonce_fail(CUONCE_TOO_LATE,
                           "the process is exiting: finish with the GPU before main returns");
    return CUONCE_OK;
}

static void note_exit(void)
{
    cuonce_lock();
    cuonce_exiting = true;
    cuonce_unlock();
}

static void note_end_of_cuda(void)
{
    cuonce_lock();
    cuonce_exiting = cuda_ended = true;
    cuonce_unlock();
}

bool cuonce_has_cuda(void)
{
    return !cuonce_forked && !cuda_ended;
}

/* A handler that was registered before main runs only after the destructors. So the first thread
   that could race with those registers another. */
void cuonce_watch_for_exit(void)
{
    static bool registered;
    if (cuonce_thread() != LOAD(starter, RELAXED) &&
        !__atomic_exchange_n(&registered, true, __ATOMIC_RELAXED) && atexit(note_exit) != 0)
        STORE(registered, false, RELAXED);
}

void cuonce_cuda_starting(void)
{
    cuda_starts++;
}

void cuonce_cuda_started(bool succeeded)
{
    static bool watching_exit;
    if (!succeeded) {
        cuda_starts--;
    } else if (!watching_exit) {
        watching_exit = true;
        STORE(starter, cuonce_thread(), RELAXED);
        /* Registered after CUDA's own handler, so it runs before it. */
        watching_exit = UNLOCKED(atexit(note_end_of_cuda)) == 0;
    }
}
