/* Loading a library of many files, and the way from there to a kernel's first result. Each sample
   is a fresh process. An argument sets the number of them behind a first result, which is 7. */
#include "files.h"
#include "plugin.h"
#include "threads.h"

#include <fstream>
#include <spawn.h>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

struct sample {
    double microseconds, megabytes;
    bool wrong;
};

/* ---- In the fresh process ---- */

static double resident_megabytes()
{
    double size = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> size >> resident;
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

static sample measure(const std::function<void()> &work)
{
    const double before = resident_megabytes(), begin = bench_now();
    work();
    const double seconds = bench_now() - begin;
    return {seconds * 1e6, resident_megabytes() - before, false};
}

/* From a context with nothing loaded in it, to a kernel's result on the host. */
static sample first_result(const library &loaded, const std::string &way)
{
    const part &chosen = loaded.chosen();
    const std::vector<const part *> files = loaded.files();
    double *sum, result = 0;
    check(cudaMalloc(reinterpret_cast<void **>(&sum), sizeof *sum));
    sample taken = measure([&] {
        if (way == "own")
            chosen.own_hook();
        else if (way == "whole")
            chosen.whole_hook();
        else if (way == "hand")
            chosen.upload_by_hand();
        else if (way == "every")
            for (const part *file : files)
                file->upload_by_hand();
        chosen.add_tables(sum);
        check(cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost));
    });
    taken.wrong = result != 1 + 3 + 6;
    return taken;
}

static int write_sample(const char *plugin, const std::string &way)
{
    const library *loaded = nullptr;
    sample taken = measure([&] { loaded = &from_plugin<library>(plugin, "this_library"); });
    if (way != "load")
        taken = first_result(*loaded, way);
    return fwrite(&taken, sizeof taken, 1, stdout) != 1;
}

/* ---- In the parent ---- */

struct row {
    const char *name;
    std::string plugin, way;
    std::vector<double> times = {}, memory = {};
};

static bool any_was_wrong;

static void add_sample(row &to)
{
    char program[] = "/proc/self/exe", option[] = "--sample";
    char *const arguments[] = {program, option, to.plugin.data(), to.way.data(), nullptr};
    int ends[2], status = 1;
    pid_t child;
    sample taken = {};
    posix_spawn_file_actions_t actions;
    const bool ran = pipe(ends) == 0 && posix_spawn_file_actions_init(&actions) == 0 &&
                     posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) == 0 &&
                     posix_spawn(&child, program, &actions, nullptr, arguments, environ) == 0 &&
                     waitpid(child, &status, 0) == child && status == 0 &&
                     read(ends[0], &taken, sizeof taken) == sizeof taken;
    if (!ran)
        errx(EXIT_FAILURE, "the process for \"%s\" failed", to.name);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    close(ends[1]);
    to.times.push_back(taken.microseconds);
    to.memory.push_back(taken.megabytes);
    if (taken.wrong)
        printf("FAILED: the kernel read a wrong value, for \"%s\"\n", to.name);
    any_was_wrong |= taken.wrong;
}

static void print_rows(const char *title, std::initializer_list<const row *> rows)
{
    printf("%s: median us (least, most), MB of host memory, processes\n", title);
    for (const row *one : rows) {
        const auto [least, most] = std::minmax_element(one->times.begin(), one->times.end());
        printf("  %-56s %9.0f (%.0f, %.0f) %6.1f %3zu\n", one->name, median(one->times), *least,
               *most, median(one->memory), one->times.size());
    }
}

/* This needs no GPU, as loading does not start CUDA. */
static void loading()
{
    row off = {"with no seam", "files_off.so", "load"};
    row on = {"with the seam", "files_on.so", "load"};
    for (int trial = 0; trial < 61; trial++) {
        add_sample(trial % 2 ? on : off);
        add_sample(trial % 2 ? off : on);
    }
    print_rows("loading the library", {&off, &on});
    print_ratio("ratio", on.times, off.times);
}

static void first_results(long trials)
{
    row hand = {"copies by hand to that file", "files_off.so", "hand"};
    row launch = {"the launch alone, with the seam", "files_on.so", "launch"};
    row own = {"CUONCE_PER_FILE", "files_off.so", "own"};
    row alone = {"CUONCE_PER_FILE, in a library of one file", "files_one.so", "own"};
    row every = {"copies by hand to every file", "files_off.so", "every"};
    row whole = {"the whole group's hook", "files_off.so", "whole"};

    /* Starting CUDA takes far longer than what is measured, so the lesser rows get fewer turns. */
    for (long trial = 0; trial < trials; trial++) {
        add_sample(hand);
        add_sample(launch);
        if (trial <= trials / 3)
            for (row *one : {&own, &alone, &every, &whole})
                add_sample(*one);
    }
    print_rows("the first result", {&hand, &launch, &own, &alone, &every, &whole});
    print_ratio("the launch alone / by hand to that file", launch.times, hand.times);
    print_ratio("per file / by hand to that file", own.times, hand.times);
    print_ratio("per file / a library of one file", own.times, alone.times);
    print_ratio("whole group / by hand to that file", whole.times, hand.times);
    print_ratio("whole group / by hand to every file", whole.times, every.times);

    /* CUDA cannot be asked whether a file is loaded without loading it. */
    const size_t files = from_plugin<library>("files_off.so", "this_library").files().size();
    const double one = median(hand.memory),
                 each_other = (median(every.memory) - one) / static_cast<double>(files - 1);
    printf("files loaded of %zu, judged by host memory\n", files);
    for (const row *ours : {&launch, &own, &whole})
        bench_print(ours->name, 1 + (median(ours->memory) - one) / each_other);
}

int main(int argc, char **argv)
{
    if (argc == 4 && argv[1] == std::string("--sample"))
        return write_sample(argv[2], argv[3]);
    const long trials = argc > 1 ? strtol(argv[1], nullptr, 10) : 7;
    if (argc > 2 || trials < 1)
        return fputs("usage: first_result [PROCESSES], at least 1\n", stderr), 2;
    loading();
    if (have_gpu()) {
        check(cudaFree(nullptr)); /* a context here keeps the GPU awake between the processes */
        first_results(trials);
    }
    return any_was_wrong;
}
