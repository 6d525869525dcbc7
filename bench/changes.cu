/* New values for 100 small constants at once, beside a copy by hand to each. */
#include "streams.h"

#include <cuonce.h>

#include <iterator>

// clang-format off
#define TEN(of, n) of(n##0) of(n##1) of(n##2) of(n##3) of(n##4) of(n##5) of(n##6) of(n##7) of(n##8) of(n##9)
#define EACH(of) TEN(of, a) TEN(of, b) TEN(of, c) TEN(of, d) TEN(of, e) TEN(of, f) TEN(of, g) TEN(of, h) TEN(of, i) TEN(of, k)
#define DEFINE(name) CUONCE_DECLARE(int, name); CUONCE_DEFINE(settings, name, -1); static __constant__ int bare_##name;
#define BARE(name) &bare_##name,
#define WITH(name) CUONCE_WITH(name, &value, sizeof value),
#define SET(name) check(CUONCE_SET(name, &value));
// clang-format on

CUONCE_DEFINE_SCOPED_GROUP(settings);
EACH(DEFINE)

static __global__ void read_ends(reading wanted)
{
    check_value(a0, wanted);
    check_value(k9, wanted);
}

static __global__ void read_bare_ends(reading wanted)
{
    check_value(bare_a0, wanted);
    check_value(bare_k9, wanted);
}

static void launch(cudaStream_t stream, reading wanted)
{
    read_ends<<<1, 1, 0, stream>>>(wanted);
}

static void copy_by_hand(cudaStream_t stream, int value)
{
    static const void *const symbols[] = {EACH(BARE)};
    for (const void *symbol : symbols)
        check(cudaMemcpyToSymbolAsync(symbol, &value, sizeof value, 0, cudaMemcpyHostToDevice,
                                      stream));
    read_bare_ends<<<1, 1, 0, stream>>>(expect(value));
}

static void put_all(cudaStream_t stream, int value)
{
    const cuonce_put puts[] = {EACH(WITH)};
    cuonce_scope scope;
    check(cuonce_begin_with(&scope, &settings, stream, puts, std::size(puts)));
    launch(stream, expect(value));
    check(cuonce_end(&scope));
}

static void set_all(cudaStream_t stream, int value)
{
    EACH(SET)
    const cuonce_guard guard(&settings, stream);
    check(guard.status());
    launch(stream, expect(value));
}

int main()
{
    if (!have_gpu())
        return 0;
    create_streams(1);
    contender hand = on_streams("100 unsafe copies and a launch", 25, copy_by_hand);
    contender put = on_streams("cuonce_begin_with, 100 puts and a launch", 25, put_all);
    contender set = on_streams("100 sets, a scope and a launch", 25, set_all);
    race(1, 0.5, {&hand, &put, &set});
    print_ratio("puts / unsafe copies", put, hand);
    print_ratio("sets / unsafe copies", set, hand);
    return verdict(launch);
}
