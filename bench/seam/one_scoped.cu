#define DEFINE_GROUP CUONCE_DEFINE_SCOPED_GROUP
#define EACH(of) of(gain)
#include "groups.h"

const launch_calls one_scoped = {1, hooks, launch};

static void launch_in_scope(cudaStream_t stream, reading wanted)
{
    const cuonce_guard guard(&gain_group, stream);
    check(guard.status());
    launch(stream, wanted);
}

static void put_and_launch(cudaStream_t stream, reading wanted)
{
    const cuonce_guard guard(&gain_group, stream,
                             {CUONCE_WITH(gain, &wanted.expected, sizeof wanted.expected)});
    check(guard.status());
    launch(stream, wanted);
}

static void copy_and_launch(cudaStream_t stream, reading wanted)
{
    check(cudaMemcpyToSymbolAsync(gain, &wanted.expected, sizeof gain, 0, cudaMemcpyHostToDevice,
                                  stream));
    launch(stream, wanted);
}

const scope_calls scopes = {launch_in_scope, put_and_launch, copy_and_launch};
