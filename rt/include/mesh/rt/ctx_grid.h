/** # A barrier across nodes
 * A ticket goes to one node. So for all of a program's nodes to meet, each needs a ticket of its own at the same time.
 * A node that waits at the barrier takes no other, so any `nodes` tickets in a row do that:
 *
 * | work from | give it |
 * |---|---|
 * | the script | `p.nodes` calls of `p.publish`, before it waits for any |
 * | a policy | a `fanout` that is a multiple of `nodes` |
 * | a request | `request_to = "all"` |
 *
 * If the host waits for nodes that the others will never join, the run ends with a `deadlock` finding, on every back end.
 *
 * **Residency.** A barrier needs all of its nodes on the device at once. A mesh is launched only if every node of every
 * program is sure to be resident, and is otherwise refused with a `limit` finding. `nodes = "fit"` takes as many as can be.
 * On a GPU that assumes that no other process holds its multiprocessors. */
#ifndef MESH_RT_CTX_GRID_H
#define MESH_RT_CTX_GRID_H

#include "mesh/rt/ctx_node.h"

/* The barrier has two words. The arrivals of a round add up to MESH_IMPL_GRID_ROUND in the first, so it needs no reset,
 * whatever the number of nodes. The last node to arrive copies it to the second, for which the others wait.
 * Were they to poll the first, a slow one would acquire arrivals of the next round, and a check would miss races. */
#ifdef __NVPTX__
/* A GPU reaches the mailbox only across the bus. The simulator knows this variable by its symbol. */
MESH_IMPL_FN uint32_t *mesh_impl_grid_words(const mesh_ctx *c) {
    static uint32_t words[2];
    (void)c;
    return words;
}
#else
MESH_IMPL_FN uint32_t *mesh_impl_grid_words(const mesh_ctx *c) { return (uint32_t *)(void *)(c->ctl + MESH_IMPL_P_GRID); }
#endif

/** Waits for every thread of every node of this program, in this system. It can be used any number of times, in any tasks.
 * Callers: all threads of all nodes, each node in a task of its own. Not `init`, which only one node runs.
 * Memory: what any of those threads did before it is visible to all of them after it.
 * Example: each node writes its part of a vector to scratch memory, calls this, and reads the whole vector,
 * as in [transformer](../examples/transformer). */
MESH_IMPL_FN void mesh_ctx_grid_barrier(const mesh_ctx *c) {
    mesh_rt_bar_sync();
    if (mesh_impl_leads()) {
        uint32_t *words = mesh_impl_grid_words(c);
        uint32_t share = c->node == 0 ? MESH_IMPL_GRID_ROUND - (c->nodes - 1) : 1;
        uint32_t before = mesh_impl_add_acq_rel_gpu(&words[0], share), end = (before | (MESH_IMPL_GRID_ROUND - 1)) + 1;
        mesh_rt_st_relaxed(c->ctl + MESH_IMPL_P_NODES + c->node * MESH_IMPL_NODE_BYTES + MESH_IMPL_NODE_ROUND, end + 1);
        if (before + share == end) {
            mesh_impl_st_release_gpu(&words[1], end);
        } else {
            while (mesh_impl_ld_acquire_gpu(&words[1]) != end) mesh_rt_nanosleep(MESH_IMPL_POLL_NS);
        }
    }
    mesh_rt_bar_sync();
}

#endif
