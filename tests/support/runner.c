/* Runs scenarios in fresh processes. CUONCE_ONLY=TEXT picks those whose names contain TEXT, and
   CUONCE_JOBS=N runs N at a time. */
#include "gpu.h"
#include "scenario.h"
#include "tap.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef HAVE_CUDA
#include "tests/standin/standin.h"

#include <cuda_runtime_api.h>
#endif

enum { TIME_LIMIT = 120, SKIPPED = 77, MOST_SCENARIOS = 256 };

bool in_scenario(const char *name)
{
    const char *const running = getenv("CUONCE_SCENARIO");
    return running && strcmp(running, name) == 0;
}

void scenario_skip(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    _exit(SKIPPED);
}

bool has_cuda(int version)
{
    int usable = 0;
#ifdef HAVE_CUDA
    CHECK(cudaDriverGetVersion(&usable) == cudaSuccess);
    usable = usable < CUDART_VERSION ? usable : CUDART_VERSION;
#endif
    return usable >= version;
}

void need_cuda(int version, const char *feature)
{
    char reason[160];
    snprintf(reason, sizeof reason, "%s: the toolkit or the driver is older than CUDA %d.%d",
             feature, version / 1000, version % 1000 / 10);
    if (!has_cuda(version))
        scenario_skip(reason);
}

static _Noreturn void become_child(const struct scenario *scenario, enum where where, int output,
                                   char *const *argv)
{
    char path[8192];
    const char *const old_path = getenv("LD_LIBRARY_PATH");
    snprintf(path, sizeof path, "tests/standin%s%s", old_path ? ":" : "", old_path ? old_path : "");
    if (where == STANDIN) {
        setenv("LD_LIBRARY_PATH", path, 1);
        setenv("CUONCE_ON_STANDIN", "1", 1);
        unsetenv("CUDA_VISIBLE_DEVICES");
    }
    if (where == HOST)
        setenv("CUDA_VISIBLE_DEVICES", "", 1);
    setenv("CUONCE_SCENARIO", scenario->name, 1);
    unsetenv("CUONCE_LOG");
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    alarm(getenv("CUONCE_OPERATIONS") ? 0 : TIME_LIMIT);
    execv(argv[0], argv);
    perror(argv[0]);
    _exit(127);
}

/* A scenario in one of its places. */
struct run {
    const struct scenario *scenario;
    enum where where;
    pid_t child; /* 0 until it has started */
    FILE *output;
};

static int gpu_count(void)
{
    int count = 0;
#ifdef HAVE_CUDA
    cudaGetDeviceCount(&count);
#endif
    return count;
}

static bool lacks_gpus(const struct run *run)
{
    return run->where == REAL && gpu_count() < (run->scenario->where & REAL ? 1 : 2);
}

static void start(struct run *run, char *const *argv)
{
    if (run->child || lacks_gpus(run))
        return;
    run->output = tmpfile();
    run->child = run->output ? fork() : -1;
    CHECK(run->child >= 0);
    if (run->child == 0)
        become_child(run->scenario, run->where, fileno(run->output), argv);
}

static void judge_child(const struct run *run, const char *title)
{
    int status = -1;
    CHECK(waitpid(run->child, &status, 0) == run->child && fseek(run->output, 0, SEEK_SET) == 0);
    char line[2048];
    int lines = 0;
    for (; fgets(line, sizeof line, run->output); lines++) {
        line[strcspn(line, "\n")] = '\0';
        tap_note("%s", line);
    }
    fclose(run->output);
    if (WIFSIGNALED(status))
        tap_note("killed: %s", strsignal(WTERMSIG(status)));
    if (WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED && lines == 1)
        tap_skip(title, line);
    else
        tap_ok(status == 0 && lines == 0, "%s", title);
}

static void report(const struct run *run)
{
    char title[256];
    snprintf(title, sizeof title, "%s%s", run->scenario->name,
             run->where == STANDIN ? " [stand-in]"
             : run->where == REAL  ? " [CUDA]"
                                   : "");
    if (run->child)
        judge_child(run, title);
    else if (run->scenario->where & REAL)
        tap_lacks_gpu(title, why_no_gpu());
    else
        tap_skip(title, "it needs two GPUs");
}

/* The stand-in can take the place of a shared runtime only. */
static bool has_shared_runtime(void)
{
    return dlsym(RTLD_DEFAULT, "cudaGetDeviceCount") != NULL;
}

static size_t list_runs(const struct scenario *scenario, struct run *runs)
{
    size_t count = 0;
    if (scenario->where & HOST)
        runs[count++] = (struct run){.scenario = scenario, .where = HOST};
    if (scenario->where & STANDIN && has_shared_runtime())
        runs[count++] = (struct run){.scenario = scenario, .where = STANDIN};
    if (scenario->where & (REAL | TWO_GPUS))
        runs[count++] = (struct run){.scenario = scenario, .where = REAL};
    return count;
}

/* Results come in the order of the list, however many run at a time. */
static void run_all(struct run *runs, size_t count, char *const *argv)
{
    const char *const jobs = getenv("CUONCE_JOBS");
    const size_t at_a_time = jobs ? strtoul(jobs, NULL, 10) : 1;
    CHECK(at_a_time > 0);
    for (size_t i = 0; i < count; i++)
        if (runs[i].scenario->where & SLEEPS)
            start(&runs[i], argv);
    for (size_t i = 0; i < count; i++) {
        for (size_t next = i; next < count && next - i < at_a_time; next++)
            start(&runs[next], argv);
        report(&runs[i]);
    }
}

int run_scenarios(const struct scenario *scenarios, size_t count, char *const *argv)
{
    for (size_t i = 0; i < count; i++) {
        if (in_scenario(scenarios[i].name)) {
#ifdef HAVE_CUDA
            CHECK(!standin_calls == !getenv("CUONCE_ON_STANDIN"));
#endif
            scenarios[i].run();
            return 0;
        }
    }
    const char *const only = getenv("CUONCE_ONLY");
    static struct run runs[MOST_SCENARIOS * 3];
    size_t listed = 0;
    CHECK(count <= MOST_SCENARIOS);
    for (size_t i = 0; i < count; i++)
        if (!only || strstr(scenarios[i].name, only))
            listed += list_runs(&scenarios[i], runs + listed);
    if (listed == 0)
        tap_ok(false,
               only ? "no scenario has CUONCE_ONLY's text in its name" : "no scenario can run");
    run_all(runs, listed, argv);
    return tap_done();
}
