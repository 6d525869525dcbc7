/* Graphs: their nodes, and their replays. */
#include "runtime.h"

#include <stdlib.h>

/* As with streams, those that a program has not destroyed are CUDA's, and no leak. */
static struct CUgraphExec_st {
    struct CUgraph_st graph;
    cudaGraphExec_t next;
} *executables;

struct CUgraphNode_st *append_node(CUgraph graph, const struct CUgraphNode_st *node)
{
    if (graph->count == sizeof graph->nodes / sizeof *graph->nodes)
        undefined("too many nodes");
    struct CUgraphNode_st *const added = &graph->nodes[graph->count];
    *added = *node;
    added->index = graph->count++;
    return added;
}

/* What a node is to do: one of the two. */
struct task {
    const struct cudaKernelNodeParams *kernel;
    const struct symbol_copy *copy;
};

static int plan(struct CUgraphNode_st *node, struct task task)
{
    if (task.kernel)
        return plan_kernel(node, task.kernel->func, task.kernel->kernelParams, current->storage);
    *node = (struct CUgraphNode_st){.type = cudaGraphNodeTypeMemcpy};
    return task.copy ? plan_symbol_copy(&node->copy, *task.copy, true) : cudaErrorInvalidValue;
}

static int add_node(cudaGraphNode_t *added, cudaGraph_t graph, struct task task)
{
    struct CUgraphNode_st node;
    PASS(plan(&node, task));
    *added = append_node(graph, &node);
    return 0;
}

static int change_node(cudaGraphNode_t node, struct task task)
{
    struct CUgraphNode_st changed;
    PASS(plan(&changed, task));
    if (changed.type != node->type)
        return cudaErrorInvalidValue;
    changed.index = node->index;
    *node = changed;
    return 0;
}

static int list_nodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < graph->count ? &graph->nodes[i] : NULL;
    if (!nodes || *count > graph->count)
        *count = graph->count;
    return 0;
}

static int instantiate(cudaGraphExec_t *executable, cudaGraph_t graph)
{
    *executable = zeroed(sizeof **executable);
    **executable = (struct CUgraphExec_st){*graph, executables};
    executables = *executable;
    return 0;
}

static int destroy_executable(cudaGraphExec_t executable)
{
    cudaGraphExec_t *link = &executables;
    while (*link && *link != executable)
        link = &(*link)->next;
    if (!*link)
        undefined("an executable graph was destroyed twice");
    *link = executable->next;
    free(executable);
    return 0;
}

static int add_child(cudaGraphNode_t *added, cudaGraph_t graph, cudaGraph_t child)
{
    *added = append_node(graph, &(struct CUgraphNode_st){.type = cudaGraphNodeTypeGraph});
    for (size_t i = 0; i < child->count; i++)
        append_node(graph, &child->nodes[i]);
    return 0;
}

int replay(cudaGraphExec_t executable, CUstream stream)
{
    if (!executable)
        return cudaErrorInvalidValue;
    PASS(resolve(&stream));
    for (size_t i = 0; i < executable->graph.count; i++) {
        const struct CUgraphNode_st *const node = &executable->graph.nodes[i];
        PASS(node->type == cudaGraphNodeTypeMemcpy ? enqueue(node->copy, false, stream)
                                                   : run_kernel(node, stream));
    }
    return 0;
}

#if CUDART_VERSION >= 12020
static struct cudaKernelNodeParams kernel_in(const struct cudaGraphNodeParams *any)
{
    if (any->type != cudaGraphNodeTypeKernel)
        undefined("only kernels are modelled in cudaGraphNodeParams");
    return (struct cudaKernelNodeParams){.func = any->kernel.func,
                                         .kernelParams = any->kernel.kernelParams};
}
#endif

#define KERNEL(parameters) ((struct task){.kernel = (parameters)})
#define ANY(parameters) KERNEL((struct cudaKernelNodeParams[]){kernel_in(parameters)})
#define SYMBOL(to_symbol) ((struct task){.copy = &COPY_OF(to_symbol)})
#define NEW_NODE cudaGraphNode_t *added, cudaGraph_t graph, const cudaGraphNode_t *after
#define ADD(task) ((void)after, (void)count, add_node(added, graph, task))
#define EXEC_NODE cudaGraphExec_t executable, cudaGraphNode_t node
#define CHANGE_EXEC(task) change_node(&executable->graph.nodes[node->index], task)
#define DEFINE(name, parameters, result) cudaError_t name parameters IN_CONTEXT(result)

// clang-format off
#pragma GCC visibility push(default)

TWINS(cudaGraphLaunch, _ptsz, (cudaGraphExec_t executable, cudaStream_t s), replay(executable, STREAM(s)))

DEFINE(cudaGraphAddKernelNode, (NEW_NODE, size_t count, const struct cudaKernelNodeParams *p), ADD(KERNEL(p)))
DEFINE(cudaGraphKernelNodeSetParams, (cudaGraphNode_t node, const struct cudaKernelNodeParams *p),
    change_node(node, KERNEL(p)))
DEFINE(cudaGraphExecKernelNodeSetParams, (EXEC_NODE, const struct cudaKernelNodeParams *p), CHANGE_EXEC(KERNEL(p)))

DEFINE(cudaGraphAddMemcpyNodeToSymbol, (NEW_NODE, size_t count, WRITE_PARAMETERS), ADD(SYMBOL(true)))
DEFINE(cudaGraphAddMemcpyNodeFromSymbol, (NEW_NODE, size_t count, void *other, READ_PARAMETERS), ADD(SYMBOL(false)))
DEFINE(cudaGraphMemcpyNodeSetParamsToSymbol, (cudaGraphNode_t node, WRITE_PARAMETERS), change_node(node, SYMBOL(true)))
DEFINE(cudaGraphMemcpyNodeSetParamsFromSymbol, (cudaGraphNode_t node, void *other, READ_PARAMETERS),
    change_node(node, SYMBOL(false)))
DEFINE(cudaGraphExecMemcpyNodeSetParamsToSymbol, (EXEC_NODE, WRITE_PARAMETERS), CHANGE_EXEC(SYMBOL(true)))
DEFINE(cudaGraphExecMemcpyNodeSetParamsFromSymbol, (EXEC_NODE, void *other, READ_PARAMETERS), CHANGE_EXEC(SYMBOL(false)))

#define ADD_WITH_EDGES(name) \
    DEFINE(name, (NEW_NODE, const cudaGraphEdgeData *edges, size_t count, struct cudaGraphNodeParams *p), \
        ((void)edges, ADD(ANY(p))))
#if CUDART_VERSION >= 13000
ADD_WITH_EDGES(cudaGraphAddNode)
#elif CUDART_VERSION >= 12020
DEFINE(cudaGraphAddNode, (NEW_NODE, size_t count, struct cudaGraphNodeParams *p), ADD(ANY(p)))
#endif
#if CUDART_VERSION >= 12030 && CUDART_VERSION < 13000
ADD_WITH_EDGES(cudaGraphAddNode_v2)
#endif
#if CUDART_VERSION >= 12020
DEFINE(cudaGraphNodeSetParams, (cudaGraphNode_t node, struct cudaGraphNodeParams *p), change_node(node, ANY(p)))
DEFINE(cudaGraphExecNodeSetParams, (EXEC_NODE, struct cudaGraphNodeParams *p), CHANGE_EXEC(ANY(p)))
#endif

DEFINE(cudaGraphAddChildGraphNode, (NEW_NODE, size_t count, cudaGraph_t child),
    ((void)after, (void)count, add_child(added, graph, child)))
cudaError_t cudaGraphClone(cudaGraph_t *pGraphClone, cudaGraph_t originalGraph)
    PLAIN((*pGraphClone = zeroed(sizeof **pGraphClone), **pGraphClone = *originalGraph, 0))
cudaError_t cudaGraphCreate(cudaGraph_t *pGraph, unsigned flags)
    PLAIN(((void)flags, *pGraph = zeroed(sizeof **pGraph), 0))
cudaError_t cudaGraphDestroy(cudaGraph_t graph) PLAIN((free(graph), 0))
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) PLAIN(destroy_executable(graphExec))
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *numNodes)
    PLAIN(list_nodes(graph, nodes, numNodes))
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph, unsigned long long flags)
    IN_CONTEXT(((void)flags, instantiate(pGraphExec, graph)))
cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, struct cudaMemAllocNodeParams *params_out)
    PLAIN((*params_out = node->allocation, node->type == cudaGraphNodeTypeMemAlloc ? 0 : cudaErrorInvalidValue))
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *pType)
    PLAIN((*pType = node->type, (int)node->type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP ? cudaErrorUnknown : 0))

#pragma GCC visibility pop
