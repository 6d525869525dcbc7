/* er_cuda_legendre beside the recurrence that normalises every operation, and
   er_cuda_legendre_orders beside a copy within the device's memory. */
#include "legendre_peer.h"
#include "measure.h"
#include "require.h"

#include <extrange/device.h>

#include <cstdio>
#include <vector>

static constexpr unsigned threads = 256;

template <class T> struct on_device {
    T *data = nullptr;
    size_t size;

    explicit on_device(size_t count) : size(count)
    {
        check(cudaMalloc(&data, size * sizeof(T)));
    }
    explicit on_device(const std::vector<T> &values) : on_device(values.size())
    {
        check(cudaMemcpy(data, values.data(), size * sizeof(T), cudaMemcpyDefault));
    }
    on_device(const on_device &) = delete;
    ~on_device()
    {
        cudaFree(data);
    }

    std::vector<T> first(size_t count) const
    {
        std::vector<T> values(count);
        check(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDefault));
        return values;
    }
};

/* The median time of a call, among several queued back to back. */
template <class Call> static double seconds(Call call)
{
    constexpr int repeats = 5, queued = 4;
    double samples[repeats];
    for (double &sample : samples) {
        const double start = bench_now();
        for (int i = 0; i < queued; i++)
            call();
        check(cudaDeviceSynchronize());
        sample = (bench_now() - start) / queued;
    }
    return bench_median(samples, repeats);
}

static std::vector<double> points(size_t count)
{
    std::vector<double> x(count);
    for (size_t i = 0; i < count; i++)
        x[i] = peer_point(i, count);
    return x;
}

static void require_agreement(const std::vector<er_t> &a, const std::vector<er_t> &b)
{
    for (size_t i = 0; i < a.size(); i++)
        require(peer_agrees(a[i], b[i]), "the results disagree");
}

static __global__ void peer_kernel(er_t *out, double n, double m, const double *x)
{
    const unsigned i = blockIdx.x * threads + threadIdx.x;
    const er_t cot = peer_cot(x[i]);
    er_t value = er_legendre(n, n, x[i]), above{};
    peer_row row{};
    for (int order = static_cast<int>(n); order > static_cast<int>(m); order--) {
        peer_set_order(&row, n, order);
        const er_t below = peer_step(&row, cot, value, above);
        above = value;
        value = below;
    }
    out[i] = value;
}

static void measure_values(double n)
{
    constexpr size_t count = 1 << 20;
    const double m = n / 2;
    const on_device<double> degrees(std::vector<double>(count, n));
    const on_device<double> orders(std::vector<double>(count, m)), x(points(count));
    const on_device<er_t> ours(count), theirs(count);
    const double time = seconds([&] {
        require_ok(er_cuda_legendre(ours.data, degrees.data, orders.data, x.data, count, nullptr));
    });
    const double peer_time = seconds([&] {
        peer_kernel<<<count / threads, threads>>>(theirs.data, n, m, x.data);
        check(cudaGetLastError());
    });
    require_agreement(ours.first(count), theirs.first(count));
    const double steps = 1e-9 * (n - m) * count;
    std::printf("%8.0f %7.0f %9.0f %9.0f %7.1f\n", n, m, steps / time, steps / peer_time,
                peer_time / time);
}

static void measure_table(size_t n, size_t count, const on_device<er_t> &table,
                          const on_device<er_t> &copy)
{
    const std::vector<double> at = points(count);
    const on_device<double> x(at);
    require((n + 1) * count <= table.size, "the table is too small");
    const size_t bytes = (n + 1) * count * sizeof(er_t);
    const double time = seconds(
        [&] { require_ok(er_cuda_legendre_orders(table.data, n, x.data, count, nullptr)); });
    const double copy_time =
        seconds([&] { check(cudaMemcpyAsync(copy.data, table.data, bytes, cudaMemcpyDefault)); });

    std::vector<er_t> order_zero(count);
    for (size_t i = 0; i < count; i++)
        order_zero[i] = er_legendre(static_cast<double>(n), 0, at[i]);
    require_agreement(copy.first(count), order_zero);
    const double gigabytes = 1e-9 * static_cast<double>(bytes);
    std::printf("%8zu %7zu %9.0f %9.0f %7.2f\n", n, count, gigabytes / time,
                2 * gigabytes / copy_time, copy_time / (2 * time));
}

int main()
{
    const cudaDeviceProp properties = gpu_or_skip();
    require_ok(er_const_init());

    std::printf("er_cuda_legendre on %s, 2^20 points, in G steps/s\n", properties.name);
    std::printf("%8s %7s %9s %9s %7s\n", "degree", "order", "library", "peer", "ratio");
    for (const double n : {200, 2000, 10000})
        measure_values(n);

    std::printf("er_cuda_legendre_orders in GB/s written, and a copy in GB/s read and written\n");
    std::printf("%8s %7s %9s %9s %7s\n", "degree", "points", "library", "copy", "ratio");
    /* Every shape uses the same two arrays, as work that follows a large cudaFree runs slower. */
    const on_device<er_t> table(size_t{2001} * 65536), copy(table.size);
    const size_t shapes[][2] = {{2000, 65536},  {2190, 2191},  {10000, 4096},
                                {10000, 10001}, {5000, 19001}, {50000, 1001},
                                {100000, 1024}, {100000, 256}, {100000, 181}};
    for (const auto &[n, count] : shapes)
        measure_table(n, count, table, copy);
    return 0;
}
