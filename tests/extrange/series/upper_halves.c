/* A series leaves the upper halves of the vector registers empty. If it did not, an Intel processor
   would run the caller's SSE code several times more slowly. */
#include "kinds.h"

#include <extrange.h>
#include <tests/extrange/backends.h>
#include <tests/support/tap.h>

static struct series_cases cases;

static bool upper_halves_are_empty(void)
{
    bool empty = true;
    __asm__ volatile(".irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
                     "vorps %%ymm\\n, %%ymm0, %%ymm0\n"
                     ".endr\n"
                     "vextractf128 $1, %%ymm0, %%xmm0\n"
                     "vptest %%xmm0, %%xmm0\n"
                     "sete %0\n"
                     "vzeroupper"
                     : "=q"(empty)
                     :
                     : "xmm0", "cc", "memory");
    return empty;
}

static void check_calls(const void *unused)
{
    (void)unused;
    size_t dirty = 0;
    upper_halves_are_empty();
    for (size_t i = 0; i < cases.count; i++) {
        series_on_host(&cases, i);
        dirty += !upper_halves_are_empty();
    }
    tap_note("%zu of %zu calls left something", dirty, cases.count);
    tap_ok(cases.count > 0 && dirty == 0, "%s leaves the registers' upper halves empty",
           cases.gauss ? "2F1" : "1F1");
}

int main(void)
{
    struct random random = random_seeded();
    if (!__builtin_cpu_supports("avx")) {
        tap_skip("the registers' upper halves", "this processor has no AVX");
        return tap_done();
    }
    for (int gauss = 0; gauss < 2; gauss++) {
        series_draw(&cases, gauss, &random);
        on_each_backend(check_calls, NULL);
    }
    return tap_done();
}
