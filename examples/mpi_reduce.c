/* Sums a million terms of about 10^-434294 across MPI ranks, each on its GPU or else on the CPU.

       mpicc -DHAVE_CUDA mpi_reduce.c $(pkg-config --cflags --libs extrange) -lcudart
       mpirun -np 2 ./a.out

   CUDA's headers and libcudart must be on the compiler's paths; or leave out both of its flags. */
#include <extrange.h>
#include <mpi.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

#include <stdio.h>
#include <stdlib.h>

enum { TERMS = 1000000 };

static void require(bool condition, const char *problem)
{
    if (!condition) {
        fprintf(stderr, "%s\n", problem);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        exit(EXIT_FAILURE);
    }
}

static void check(cuonce_status status)
{
    require(status == CUONCE_OK, cuonce_error_message());
}

static er_t sum_on_cpu(const double *logs, size_t n)
{
    static er_t terms[TERMS];
    er_t sum;
    check(er_array_from_log(terms, logs, n));
    check(er_array_sum(&sum, terms, n));
    return sum;
}

#ifdef HAVE_CUDA

static void check_cuda(cudaError_t error)
{
    require(error == cudaSuccess, cudaGetErrorString(error));
}

/* The ranks on one machine take its GPUs in turn. Returns null, or why there is none. */
static const char *choose_gpu(int *device)
{
    MPI_Comm machine;
    int local_rank, count = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess) {
        *device = local_rank % count;
        error = cudaSetDevice(*device);
    }
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}

/* The first call puts the library's constants on this rank's GPU. */
static er_t sum_on_gpu(const double *logs, size_t n)
{
    void *device_logs, *terms;
    er_t sum;
    check_cuda(cudaMalloc(&device_logs, n * sizeof *logs));
    check_cuda(cudaMalloc(&terms, n * sizeof sum));
    check_cuda(cudaMemcpy(device_logs, logs, n * sizeof *logs, cudaMemcpyHostToDevice));
    check(er_cuda_from_log(terms, device_logs, n, NULL));
    check(er_cuda_sum(terms, terms, n, NULL));
    check_cuda(cudaMemcpy(&sum, terms, sizeof sum, cudaMemcpyDeviceToHost));
    check_cuda(cudaFree(terms));
    check_cuda(cudaFree(device_logs));
    return sum;
}

#endif

static er_t sum_on_this_rank(int rank, const double *logs, size_t n)
{
#ifdef HAVE_CUDA
    int device = 0;
    const char *const reason = choose_gpu(&device);
    if (!reason) {
        printf("rank %d: GPU %d\n", rank, device);
        return sum_on_gpu(logs, n);
    }
#else
    const char *const reason = "built without CUDA";
#endif
    printf("rank %d: CPU (%s)\n", rank, reason);
    return sum_on_cpu(logs, n);
}

static MPI_Datatype make_er_type(void)
{
    const int lengths[] = {1, 1};
    const MPI_Aint offsets[] = {offsetof(er_t, frac), offsetof(er_t, exp)};
    const MPI_Datatype members[] = {MPI_DOUBLE, MPI_INT64_T};
    MPI_Datatype type;
    MPI_Type_create_struct(2, lengths, offsets, members, &type);
    MPI_Type_commit(&type);
    return type;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI_User_function fixes the signature. */
static void add(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    (void)type;
    check(er_array_add(in_out, in, in_out, (size_t)*count));
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    /* Term k is exp(-10^6 - k / 2^20), and the ranks take the terms in turn. */
    static double logs[TERMS];
    size_t n = 0;
    for (int k = rank; k < TERMS; k += ranks)
        logs[n++] = -1e6 - k * 0x1p-20;
    const er_t part = sum_on_this_rank(rank, logs, n);

    MPI_Datatype er_type = make_er_type();
    MPI_Op er_sum;
    MPI_Op_create(add, true, &er_sum);
    er_t total;
    MPI_Reduce(&part, &total, 1, er_type, er_sum, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        char text[64];
        er_format(text, sizeof text, total, 13);
        printf("sum: %s\n", text);
    }
    MPI_Op_free(&er_sum);
    MPI_Type_free(&er_type);
    MPI_Finalize();
    return 0;
}
