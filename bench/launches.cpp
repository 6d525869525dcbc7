/* Launches that run the hook, beside the same launches in a binary with no seam. */
#include "plugin.h"
#include "seam/calls.h"
#include "streams.h"

static contender launches(const char *name, int threads, void (*launch)(cudaStream_t, reading),
                          int sum)
{
    return on_streams(name, threads == 1 ? 200 : 100,
                      [launch, sum](cudaStream_t stream, int) { launch(stream, expect(sum)); });
}

/* With no seam, the hooks run once beforehand. */
static contender bare_launches(const char *file, int threads)
{
    const auto &off = from_plugin<launch_calls>("seam_off.so", file);
    off.hooks();
    return launches("a launch with no seam", threads, off.launch, off.sum);
}

static void each_file(int threads, double seconds)
{
    compare("the noise: the same launch twice", threads, seconds,
            bare_launches("one_plain", threads), bare_launches("one_plain", threads));

    const std::pair<const char *, const char *> files[] = {
        {"no constants", "no_constants"},
        {"one plain group", "one_plain"},
        {"ten plain groups", "ten_plain"},
        {"one scoped group, outside a scope", "one_scoped"},
        {"ten scoped groups, outside a scope", "ten_scoped"}};
    for (const auto &[title, file] : files) {
        const auto &on = from_plugin<launch_calls>("seam_on.so", file);
        compare(title, threads, seconds, bare_launches(file, threads),
                launches("a launch with the seam", threads, on.launch, on.sum));
    }

    const auto &on = from_plugin<scope_calls>("seam_on.so", "scopes");
    compare("an open scope", threads, seconds, bare_launches("one_scoped", threads),
            launches("a begin, a launch with the seam and an end", threads, on.launch_in_scope, 1));
}

static contender with_new_values(const char *name, void (*launch)(cudaStream_t, reading))
{
    return on_streams(name, 200,
                      [launch](cudaStream_t stream, int value) { launch(stream, expect(value)); });
}

int main()
{
    if (!have_gpu())
        return 0;
    create_streams(16);
    each_file(1, 0.35);
    each_file(16, 0.8);

    const auto &off = from_plugin<scope_calls>("seam_off.so", "scopes"),
               &on = from_plugin<scope_calls>("seam_on.so", "scopes");
    compare("a new value", 1, 0.35,
            with_new_values("the unsafe copy and a launch with no seam", off.copy_and_launch),
            with_new_values("cuonce_begin_with and a launch with the seam", on.put_and_launch));
    return verdict(on.launch_in_scope);
}
