/* Launches and replays that come with no hook. Outside a scope, each is a scope of its own. Graphs
   are built node by node, as another thread's change may invalidate a capture. */
#include "launch_model.h"

#include <stdatomic.h>
#include <string.h>

cudaStream_t either_stream(const struct episode *episode)
{
    return roll(episode, 2) ? episode->stream : episode->other_stream;
}

/* cudaLaunchKernel takes a library's kernel from CUDA 12.8 on, and never a module's. */
static struct kernels any_seen_kernels(const struct episode *episode, bool with_params)
{
    for (;;) {
        const struct kernels kernels = any_kernels(episode, &all_files);
        if ((kernels.params || !with_params) &&
            (kernels.gain->kernel || (episode->attached->library && has_cuda(12080))))
            return kernels;
    }
}

static struct readable for_runtime(const struct episode *episode, const struct readable *what)
{
    return what->kernel ? *what : code_kernel(episode->attached, what->symbol, what->size);
}

struct read *read_in_any_form(struct episode *episode, const char *file,
                              const struct readable *what, cudaStream_t stream)
{
    launch_function *const launches[] = {whole_group.launch, per_thread_stream.launch,
                                         stranger.launch};
    const struct readable seen = for_runtime(episode, what);
    const size_t first = what->kernel ? CHEVRONS : LAUNCH_KERNEL;
    const enum form form = (enum form)(first + roll(episode, FORMS - first));
    const struct probe task = {next_slot(episode), seen.symbol, seen.size, roll(episode, 30000)};
    CUDA(launches[roll(episode, 3)](form, seen.kernel, task, stream));
    return note_read(episode, file, what->size);
}

/* ---- The scoped group ---- */

static struct read *read_any_file(struct episode *episode, bool of_gain, cudaStream_t stream)
{
    const struct kernels kernels = any_seen_kernels(episode, !of_gain);
    return read_in_any_form(episode, kernels.name, of_gain ? kernels.gain : kernels.params, stream);
}

struct order {
    struct episode *episode;
    bool of_gain;
    cudaStream_t stream;
    struct read *read;
};

static void read_for_parent(void *argument)
{
    struct order *const order = argument;
    order->read = read_any_file(order->episode, order->of_gain, order->stream);
}

struct read *read_astray(struct episode *episode, bool of_gain, cudaStream_t stream)
{
    if (roll(episode, 12) != 0)
        return read_any_file(episode, of_gain, either_stream(episode));
    struct order order = {episode, of_gain, stream, NULL};
    in_short_thread(episode, read_for_parent, &order);
    return order.read;
}

static void launch_alone(struct episode *episode)
{
    const bool of_gain = roll(episode, 2);
    const int moment = begin_moment(episode);
    read_at_moment(read_any_file(episode, of_gain, either_stream(episode)), moment, of_gain);
    end_moment(episode, moment);
}

static struct read *add_read(struct episode *episode, cudaGraph_t graph, bool of_gain)
{
    const struct kernels kernels = any_seen_kernels(episode, !of_gain);
    const struct readable what = for_runtime(episode, of_gain ? kernels.gain : kernels.params);
    struct probe task = {next_slot(episode), what.symbol, what.size, roll(episode, 30000)};
    struct cudaKernelNodeParams parameters = {
        .gridDim = {1, 1, 1}, .blockDim = {32, 1, 1}, .kernelParams = (void *[]){&task}};
    cudaGraphNode_t node;
    memcpy(&parameters.func, &what.kernel, sizeof parameters.func);
    CUDA(cudaGraphAddKernelNode(&node, graph, NULL, 0, &parameters));
    return note_read(episode, kernels.name, what.size);
}

/* The graph's kernels, of several files, all read the values of the replay's moment. */
static void replay_later(struct episode *episode)
{
    enum { NODES = 3 };
    struct read *reads_of_nodes[NODES];
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CUDA(cudaGraphCreate(&graph, 0));
    for (int i = 0; i < NODES; i++)
        reads_of_nodes[i] = add_read(episode, graph, i % 2);
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    set_values(episode);
    const int moment = begin_moment(episode);
    CUDA(cudaGraphLaunch(executable, either_stream(episode)));
    end_moment(episode, moment);
    for (int i = 0; i < NODES; i++)
        read_at_moment(reads_of_nodes[i], moment, i % 2);
    CUDA(cudaGraphExecDestroy(executable));
    CUDA(cudaGraphDestroy(graph));
}

/* ---- Plain groups ---- */

static void read_weights(struct episode *episode)
{
    const struct kernels kernels = any_seen_kernels(episode, false);
    must_read(read_in_any_form(episode, kernels.name, kernels.weights, either_stream(episode)),
              model_weights);
}

/* This group is set while other threads launch its readers. Its words count the sets. */
static pthread_mutex_t setting = PTHREAD_MUTEX_INITIALIZER;
static atomic_int phases_begun, phases_done;

static void check_phase(const struct episode *episode, const struct read *read,
                        const unsigned char *seen)
{
    int words[PHASE_WORDS];
    (void)episode;
    memcpy(words, seen, sizeof words);
    for (int i = 0; i < PHASE_WORDS; i++)
        CHECK(words[i] == words[0]);
    CHECK(read->moment.earliest <= words[0] && words[0] <= read->moment.latest);
}

static void use_phase(struct episode *episode)
{
    if (roll(episode, 3) == 0) {
        pthread_mutex_lock(&setting);
        OK(set_phase(++phases_begun));
        phases_done++;
        pthread_mutex_unlock(&setting);
    }
    const int earliest = phases_done;
    struct read *const read =
        read_in_any_form(episode, "the phase", &phase_words, either_stream(episode));
    read->moment = (struct moment){earliest, phases_begun};
    read->scope = OWN_CHECK;
    read->check = check_phase;
}

void launch_without_hook(struct episode *episode)
{
    static void (*const moves[])(struct episode *) = {launch_alone, launch_alone, replay_later,
                                                      read_weights, use_phase};
    moves[roll(episode, sizeof moves / sizeof *moves)](episode);
}
