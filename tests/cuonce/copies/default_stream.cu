/* A file with a per-thread default stream, whose calls are the _ptds and _ptsz twins. It has both a
   per-thread symbol and a declared constant. */
#include "library.h"
#include "tests/support/scenario.h"

static __constant__ char each[TEXT_SIZE];
CUONCE_PER_THREAD(each);

CUONCE_DECLARE(char[TEXT_SIZE], declared);

LAUNCHER(each)
LAUNCHER(declared)
const variable each_in_default_stream = VARIABLE(each), declared_elsewhere = VARIABLE(declared);

void copy_on_default_stream(const variable &to, const char (&value)[TEXT_SIZE], bool waits)
{
    CHECK((waits ? cudaMemcpyToSymbol(to.symbol, value, sizeof value)
                 : cudaMemcpyToSymbolAsync(to.symbol, value, sizeof value, 0,
                                           cudaMemcpyHostToDevice)) == cudaSuccess);
}

void read_on_default_stream(char (&value)[TEXT_SIZE], const variable &from, bool waits)
{
    CHECK((waits ? cudaMemcpyFromSymbol(value, from.symbol, sizeof value)
                 : cudaMemcpyFromSymbolAsync(value, from.symbol, sizeof value, 0,
                                             cudaMemcpyDeviceToHost)) == cudaSuccess);
    CHECK(waits || cudaStreamSynchronize(nullptr) == cudaSuccess);
}

void replay_on_default_stream(cudaGraphExec_t graph)
{
    CHECK(cudaGraphLaunch(graph, nullptr) == cudaSuccess);
}
