/* The host's part of the library of many files. */
#include "examples/check.h"
#include "files.h"
#include "files_constants.h"

CUONCE_DEFINE_GROUP(tables);
CUONCE_DEFINE(tables, scalar, 1);
CUONCE_DEFINE(tables, pair, {2, 3});
CUONCE_DEFINE(tables, table, {4, 5, 6});
CUONCE_DEFINE_SCOPED_GROUP(filter);
CUONCE_DEFINE(filter, gain, -1);
CUONCE_DEFINE_GROUP(empty);

static void empty_hook()
{
    check(cuonce_ensure(&empty));
}

static void set_scalar(int value)
{
    check(CUONCE_SET(scalar, &value));
}

static void set_gain(int value)
{
    check(CUONCE_SET(gain, &value));
}

static void put_everywhere_and_launch(const part &file, cudaStream_t stream, reading wanted)
{
    const cuonce_guard guard(&filter, stream,
                             {CUONCE_WITH(gain, &wanted.expected, sizeof wanted.expected)});
    check(guard.status());
    file.launch(stream, wanted);
}

library this_library = {nullptr, empty_hook, set_scalar, set_gain, put_everywhere_and_launch};
