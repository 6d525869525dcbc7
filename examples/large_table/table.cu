/* A library with a table past 64 KB, whose length is known only at run time. The data is in device
   memory, and so is not constant-cached; its pointer and length are in constant memory. */
#include <cuonce.h>

#include <vector>

struct Table {
    unsigned *squares;
    unsigned length;
};

static unsigned wanted_length;

static int fill(void *value, size_t, void *)
{
    std::vector<unsigned> squares(wanted_length);
    for (unsigned i = 0; i < wanted_length; i++)
        squares[i] = i * i;
    const size_t bytes = squares.size() * sizeof(unsigned);
    Table made = {nullptr, wanted_length};

    /* A stream of its own, waited for: first use may come during someone's capture. */
    cudaStream_t stream;
    cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (error != cudaSuccess)
        return error;
    if ((error = cudaMalloc(&made.squares, bytes)) == cudaSuccess &&
        (error = cudaMemcpyAsync(made.squares, squares.data(), bytes, cudaMemcpyHostToDevice,
                                 stream)) == cudaSuccess)
        error = cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
    if (error != cudaSuccess)
        cudaFree(made.squares);
    *static_cast<Table *>(value) = made;
    return error;
}

static void release(void *value, int context_alive, void *)
{
    if (context_alive)
        cudaFree(static_cast<Table *>(value)->squares);
    puts(context_alive ? "table freed" : "table went with its context");
}

CUONCE_DECLARE(Table, table);
CUONCE_DEFINE_GROUP(lookup);
CUONCE_DEFINE_PER_CONTEXT(lookup, table, fill, release, nullptr);

static __global__ void show()
{
    printf("%u entries, the last %u\n", table.length, table.squares[table.length - 1]);
}

extern "C" __attribute__((visibility("default"))) cuonce_status table_show(unsigned length)
{
    wanted_length = length;
    const cuonce_status status = cuonce_ensure(&lookup);
    if (status == CUONCE_OK)
        show<<<1, 1>>>();
    return status;
}
