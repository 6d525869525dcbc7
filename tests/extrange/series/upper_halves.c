/* A series leaves the upper halves of the vector registers empty. If it did not, an Intel processor
   would run the caller's SSE code several times more slowly. */
#include "kinds.h"

#include <extrange.h>
#include <tests/extrange/backends.h>
#include <tests/support/tap.h>

#include <cpuid.h>

static struct series_cases cases;

/* Whether the processor says that they are in use. It then empties them. */
static bool were_in_use(void)
{
    enum { YMM_HIGH = 1 << 2, ZMM_HIGH = 1 << 6 };
    unsigned low, high;
    __asm__ volatile("xgetbv\nvzeroupper" : "=a"(low), "=d"(high) : "c"(1) : "memory");
    return (low & (YMM_HIGH | ZMM_HIGH)) != 0;
}

static bool processor_tells(void)
{
    unsigned a, b, c, d;
    if (!__builtin_cpu_supports("avx") || !__get_cpuid_count(13, 1, &a, &b, &c, &d) || !(a & 4))
        return false;
    were_in_use();
    return !were_in_use();
}

static void check_calls(const void *unused)
{
    (void)unused;
    size_t dirty = 0;
    were_in_use();
    for (size_t i = 0; i < cases.count; i++) {
        series_on_host(&cases, i);
        dirty += were_in_use();
    }
    tap_note("%zu of %zu calls left them in use", dirty, cases.count);
    tap_ok(cases.count > 0 && dirty == 0, "%s leaves the registers' upper halves empty",
           cases.gauss ? "2F1" : "1F1");
}

int main(void)
{
    struct random random = random_seeded();
    if (!processor_tells()) {
        tap_skip("the registers' upper halves", "this processor does not say when they are in use");
        return tap_done();
    }
    for (int gauss = 0; gauss < 2; gauss++) {
        series_draw(&cases, gauss, &random);
        on_each_backend(check_calls, NULL);
    }
    return tap_done();
}
