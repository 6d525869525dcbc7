/* Launches with -rdc. This file and rdc_reader.cu are one module, beside files without -rdc. */
#include "library/steps.h"

__constant__ int threshold;
static int host_threshold = 42;
CUONCE_MIRROR(levels, threshold, host_threshold);

__global__ void threshold_probe(probe task);
launch_function launch_in_reader;
PROBE(gain)
PROBE(weights)

static void without_the_header()
{
    const readable what = READABLE(threshold);
    cudaStream_t stream = new_stream();
    for (int i = 0; i < FORMS; i++) {
        const int expected = 42 + i;
        if (i > 0)
            OK(CUONCE_SET(threshold, &expected));
        CHECK(
            got_gain(start_read_by(launch_in_reader, form(i), &what, stream, 0), expected, stream));
    }
}

static void beside_other_modules()
{
    const readable its_weights = READABLE(weights);
    const unsigned zeros[3] = {};
    for (int resets = 0; resets < 2; resets++) {
        CHECK(reads(&its_weights, first_weights) && holds(&file_b.weights, zeros));
        CHECK(all_read_weights(first_weights));
        CUDA(cudaDeviceReset());
    }
}

static void in_scopes()
{
    const readable its_gain = READABLE(gain);
    cudaStream_t stream = new_stream(), other = new_stream();
    cuonce_scope scope;
    load_kernels();
    const unsigned char *const out = start_read(&its_gain, stream, A_WHILE);
    begin_with_gain(&scope, &per_file, 9, other);
    CHECK(reads_int(&its_gain, 9, other) && got_gain(out, FIRST_GAIN, stream));
    OK(cuonce_end(&scope));
    CHECK(reads_int(&its_gain, FIRST_GAIN, stream));
}

static constexpr scenario scenarios[] = {
    {"with -rdc, a kernel is served though its own file never includes cuonce.h", BOTH,
     without_the_header},
    {"with -rdc, a launch fills the linked module, and no file outside it", BOTH,
     beside_other_modules},
    {"with -rdc, a launch is not overtaken, and gets another module's puts", BOTH, in_scopes},
};
SCENARIO_MAIN(scenarios)
