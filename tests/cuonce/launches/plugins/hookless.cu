#include "hookless.h"

#include <cuonce.h>

CUONCE_DECLARE(int, serial);
CUONCE_DECLARE(int, gain);
static __constant__ int mine;
CUONCE_PER_THREAD(mine);

static int fill_serial(void *value, size_t, void *)
{
    static int fills;
    *static_cast<int *>(value) = ++fills;
    return 0;
}

CUONCE_DEFINE_GROUP(plain);
CUONCE_DEFINE_PER_CONTEXT(plain, serial, fill_serial, nullptr, nullptr);
CUONCE_DEFINE_SCOPED_GROUP(scoped);
CUONCE_DEFINE(scoped, gain, 70);

static cuonce_status set_gain(int value)
{
    return CUONCE_SET(gain, &value);
}

static cuonce_status with_gain(int own, cudaStream_t stream, void (*work)())
{
    cuonce_guard guard(&scoped, stream, {CUONCE_WITH(gain, &own, sizeof own)});
    if (guard.status() != CUONCE_OK)
        return guard.status();
    work();
    return guard.end();
}

static cudaError_t copy_mine(int value)
{
    return cudaMemcpyToSymbol(mine, &value, sizeof value);
}

PROBE(serial)
PROBE(gain)
PROBE(mine)
extern "C" EXPORTED const hookless exports = {READABLE(serial), READABLE(gain),     READABLE(mine),
                                              launch_by,        set_gain,           with_gain,
                                              copy_mine,        cudaGetFuncBySymbol};
