/* The questions that CUDA's runtime cannot answer, and its driver can. */
#ifndef EXTRANGE_CUDA_DRIVER_H
#define EXTRANGE_CUDA_DRIVER_H

#include <cuonce/status.h>

#include <stdbool.h>

struct CUgraphNode_st;

/* A call's stay in its stream's context. All zeros if it did not have to switch. */
struct eri_visit {
    bool switched;
    struct CUctx_st *home;
};

/* Makes the stream's context current, unless the current one has the same memory. */
CUONCE_MUST_CHECK cuonce_status eri_visit_stream(struct eri_visit *visit, cuonce_stream stream);
CUONCE_MUST_CHECK cuonce_status eri_end_visit(const struct eri_visit *visit);

/* What a graph's node is. A conditional node's body may hold only those of the last kind. */
enum eri_node { ERI_ALLOCATION, ERI_NOT_FOR_A_BODY, ERI_FIT_FOR_A_BODY };

/* The runtime fails for a node of a type that it has no name for, such as a memory operation. */
CUONCE_MUST_CHECK cuonce_status eri_node_kind(struct CUgraphNode_st *node, enum eri_node *kind);

#endif
