/* The classic constructor. The lines of libcuonce are added, and none of the others is edited. */
#include "classic.h"

CUONCE_DEFINE_GROUP(constants);

__constant__ char whole[TEXT_SIZE];
CUONCE_BIND(constants, whole, nullptr, nullptr);

static __constant__ char part[TEXT_SIZE] = "initial";
CUONCE_BIND(constants, part, nullptr, nullptr);
STARTS_AS(part, "initial")

CUONCE_DECLARE(char[TEXT_SIZE], declared);
CUONCE_DEFINE(constants, declared, "defined");

int failed_calls;

__attribute__((constructor)) static void upload_constants()
{
    char letters[TEXT_SIZE] = "earlier";
    failed_calls += cudaMemcpyToSymbol(whole, letters, sizeof letters) != cudaSuccess;
    snprintf(letters, sizeof letters, "uploads");
    failed_calls += cudaMemcpyToSymbol(whole, letters, sizeof letters) != cudaSuccess;
    snprintf(letters, sizeof letters, "OWN");
    failed_calls += cudaMemcpyToSymbolAsync(part, letters, 3, 2) != cudaSuccess;
    failed_calls += cudaMemcpyToSymbol(declared, letters, 3, 2, cudaMemcpyDefault) != cudaSuccess;
    failed_calls += cudaDeviceSynchronize() != cudaSuccess;
    while_loading(&first);
}

static __constant__ char untouched[TEXT_SIZE] = "initial";
CUONCE_BIND(constants, untouched, nullptr, nullptr);
STARTS_AS(untouched, "initial")

static int fill_for_context(void *value, size_t size, void *)
{
    snprintf(static_cast<char *>(value), size, "context");
    return 0;
}

static __constant__ char per_context[TEXT_SIZE];
CUONCE_BIND_PER_CONTEXT(constants, per_context, fill_for_context, nullptr, nullptr);

static __constant__ char foreign[TEXT_SIZE];

static cudaError_t write_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                                cudaMemcpyKind kind)
{
    return cudaMemcpyToSymbol(symbol, from, size, offset, kind);
}

static cudaError_t read_symbol(void *to, const void *symbol, size_t size, size_t offset)
{
    return cudaMemcpyFromSymbol(to, symbol, size, offset);
}

static cudaError_t wait_for_device()
{
    return cudaDeviceSynchronize();
}

static cuonce_status hook()
{
    return cuonce_ensure(&constants);
}

LAUNCHER(whole)
LAUNCHER(part)
LAUNCHER(declared)
LAUNCHER(untouched)
LAUNCHER(per_context)
LAUNCHER(foreign)
const first_file first = {VARIABLE(whole),       VARIABLE(part),
                          VARIABLE(declared),    VARIABLE(untouched),
                          VARIABLE(per_context), VARIABLE(foreign),
                          write_symbol,          read_symbol,
                          wait_for_device,       hook};
