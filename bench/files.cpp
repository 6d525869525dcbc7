/* Calls in a library of many files, after their first use: CUONCE_PER_FILE and the seam, beside
   whole-group calls and copies by hand. */
#include "files.h"
#include "plugin.h"
#include "streams.h"

using file_list = std::vector<const part *>;

constexpr double SECONDS = 0.25; /* for each comparison */

/* Calls call(file, stream, value) with a new value each time, for each of `used` in turn. */
template <class Call>
static contender in_turn(const char *name, int calls, const file_list &used, Call call)
{
    return {name, calls, [used, call](int, int count) {
                size_t next = 0;
                for (int i = 0; i < count; i++) {
                    call(*used[next], streams[0], i);
                    next = next + 1 < used.size() ? next + 1 : 0;
                }
                check(cudaStreamSynchronize(streams[0]));
            }};
}

static contender unsafe_copies(const file_list &used)
{
    return in_turn("the unsafe copy and a launch", 200, used,
                   [](const part &file, cudaStream_t stream, int value) {
                       file.copy_bare(stream, value);
                       file.launch_bare(stream, expect(value));
                   });
}

static void own_scopes(const char *title, const file_list &used)
{
    compare(title, 1, SECONDS, unsafe_copies(used),
            in_turn("a per-file scope with a new value and a launch", 200, used,
                    [](const part &file, cudaStream_t stream, int value) {
                        file.put_and_launch(stream, expect(value));
                    }));
}

static void own_hooks(const char *title, const file_list &used, contender peer)
{
    compare(title, 1, SECONDS, std::move(peer),
            in_turn("the per-file hook", 50000, used,
                    [](const part &file, cudaStream_t, int) { file.own_hook(); }));
}

static contender whole_hooks(const file_list &used)
{
    return in_turn("the whole group's hook", 50000, used,
                   [](const part &file, cudaStream_t, int) { file.whole_hook(); });
}

static void per_file_calls(const library &off)
{
    const file_list one = {&off.chosen()}, all = off.files();
    own_scopes("one file, with no other loaded", one);
    own_hooks("the ready hook, with no other file loaded", one,
              in_turn("the hook of a whole group", 50000, one,
                      [&](const part &, cudaStream_t, int) { off.empty_hook(); }));
    own_scopes("every file in turn", all);
    own_scopes("one file, after all have been used", one);
    compare("a set for one file, after all have been used", 1, SECONDS, unsafe_copies(one),
            in_turn("a set, a per-file scope and a launch", 200, one,
                    [&](const part &file, cudaStream_t stream, int value) {
                        off.set_gain(value);
                        file.launch_in_scope(stream, expect(value));
                    }));
    own_hooks("the ready hook of one file", one, whole_hooks(one));
    own_hooks("the ready hook of every file in turn", all, whole_hooks(all));
}

static void copy_to_each(const file_list &files, cudaStream_t stream, int value)
{
    for (const part *file : files)
        file->copy_bare(stream, value);
}

static void whole_group_changes(const library &off)
{
    const file_list one = {&off.chosen()}, all = off.files();
    compare("a new value for every file", 1, SECONDS,
            in_turn("the unsafe copy to every file and a launch", 20, one,
                    [&](const part &file, cudaStream_t stream, int value) {
                        copy_to_each(all, stream, value);
                        file.launch_bare(stream, expect(value));
                    }),
            in_turn("a whole-group scope with a new value and a launch", 20, one,
                    [&](const part &file, cudaStream_t stream, int value) {
                        off.put_everywhere_and_launch(file, stream, expect(value));
                    }));
    compare("a set in a plain group", 1, SECONDS,
            in_turn("a wait, a copy to every file and a wait", 20, one,
                    [&](const part &, cudaStream_t stream, int value) {
                        check(cudaDeviceSynchronize());
                        copy_to_each(all, stream, value);
                        check(cudaStreamSynchronize(stream));
                    }),
            in_turn("CUONCE_SET", 20, one,
                    [&](const part &, cudaStream_t, int value) { off.set_scalar(value); }));
}

/* Each of these launches serves a plain group and a scoped one. */
static void launches_with_no_hook(const library &off, const library &on)
{
    copy_to_each(off.files(), streams[0], 7);
    on.set_gain(7);
    compare("every file in turn, with no hook", 1, SECONDS,
            in_turn("a launch with no seam", 200, off.files(),
                    [](const part &file, cudaStream_t stream, int) {
                        file.launch_bare(stream, expect(7));
                    }),
            in_turn("a launch with the seam", 200, on.files(),
                    [](const part &file, cudaStream_t stream, int) {
                        file.launch(stream, expect(7));
                    }));
    compare("a set for one file, with no hook, after all have been used", 1, SECONDS,
            unsafe_copies({&off.chosen()}),
            in_turn("a set and a launch with the seam", 200, {&on.chosen()},
                    [&](const part &file, cudaStream_t stream, int value) {
                        on.set_gain(value);
                        file.launch(stream, expect(value));
                    }));
}

int main()
{
    if (!have_gpu())
        return 0;
    create_streams(1);
    const auto &off = from_plugin<library>("files_off.so", "this_library");
    printf("a library of %zu files\n", off.files().size());
    per_file_calls(off);
    whole_group_changes(off);

    const auto &on = from_plugin<library>("files_on.so", "this_library");
    launches_with_no_hook(off, on);
    return verdict(on.chosen().launch);
}
