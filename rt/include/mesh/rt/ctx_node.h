/** # The context
 * Each thread has a context, which `init` and `task` get as `c`. It says who the thread is and where
 * the program's memory lies. */
#ifndef MESH_RT_CTX_NODE_H
#define MESH_RT_CTX_NODE_H

#include "mesh/rt/block.h"
#include "mesh/rt/view.h"

/** One thread's context. Its fields may be read directly. */
typedef struct mesh_ctx {
    uint8_t *mb;  /* the mailbox */
    uint8_t *ctl; /* the program's control block */
    mesh_view view;
    uint32_t slot, node, lane, thread, warp, warps;
    uint8_t *smem; /* the program's part of the node's shared memory */
    uint32_t smem_len;
    uint8_t *scratch;
    uint32_t scratch_len;
    uint32_t nodes, reads_mask, peer_mode;
    uint32_t input_off, input_len; /* these three pairs are ranges of the view */
    uint32_t req_off, req_max;
    uint32_t resp_off, resp_max;
    uint32_t ticket; /* the one being run */
    uint32_t param;
} mesh_ctx;

/* Opens a read under an entry's seqlock. */
MESH_IMPL_FN uint32_t mesh_impl_read_begin(const uint8_t *entry) {
    uint32_t generation;
    while ((generation = mesh_rt_ld_acquire(entry + MESH_PT_GEN)) & 1) mesh_rt_nanosleep(MESH_IMPL_POLL_NS);
    return generation;
}

/* Closes it. The reads in between must be acquires, or be followed by a fence. */
MESH_IMPL_FN bool mesh_impl_read_torn(const uint8_t *entry, uint32_t generation) {
    return mesh_rt_ld_acquire(entry + MESH_PT_GEN) != generation;
}

/** Builds the calling thread's context from the program table. `MESH_PROGRAM` does this for you.
 * Callers: any thread, with the kernel's arguments.
 * Result: a context from one consistent reading of the slot's entry, with `ticket` 0. */
MESH_IMPL_FN mesh_ctx mesh_ctx_new(uint8_t *mb, uint32_t slot) {
    const uint8_t *entry = mb + mesh_prog_entry(slot), *ext = mb + mesh_prog_ext(slot);
    mesh_ctx c;
    c.mb = mb;
    c.ctl = c.view.ctl = mb + mesh_prog_ctl(slot);
    c.slot = slot;
    c.node = mesh_rt_ctaid();
    c.thread = mesh_rt_tid();
    c.lane = mesh_rt_lane();
    c.warp = c.thread / MESH_NODE_THREADS;
    c.warps = mesh_rt_ntid() / MESH_NODE_THREADS;
    c.smem = mesh_rt_smem_base() + MESH_RT_SHARED_BYTES;
    c.smem_len = mesh_rt_dyn_smem() - MESH_RT_SHARED_BYTES;
    c.ticket = 0;

    uint32_t generation;
    do {
        generation = mesh_impl_read_begin(entry);
        c.view.base = mb + mesh_impl_ld_guarded(entry + MESH_PT_VIEW_OFF);
        c.view.len = mesh_impl_ld_guarded(entry + MESH_PT_VIEW_BYTES);
        c.nodes = mesh_impl_ld_guarded(entry + MESH_PT_NODES);
        c.reads_mask = mesh_impl_ld_guarded(entry + MESH_PT_READS_MASK);
        c.peer_mode = mesh_impl_ld_guarded(entry + MESH_PT_PEER);
        c.input_off = mesh_impl_ld_guarded(entry + MESH_PT_INPUT_OFF);
        c.input_len = mesh_impl_ld_guarded(entry + MESH_PT_INPUT_LEN);
        c.req_off = mesh_impl_ld_guarded(entry + MESH_PT_REQ_OFF);
        c.req_max = mesh_impl_ld_guarded(entry + MESH_PT_REQ_MAX);
        c.resp_off = mesh_impl_ld_guarded(entry + MESH_PT_RESP_OFF);
        c.resp_max = mesh_impl_ld_guarded(entry + MESH_PT_RESP_MAX);
        c.param = mesh_impl_ld_guarded(ext + MESH_PX_PARAM);
        c.scratch_len = mesh_impl_ld_guarded(ext + MESH_PX_SCRATCH_BYTES);
        c.scratch = (uint8_t *)(uintptr_t)mesh_rt_ld_relaxed64(ext + MESH_PX_SCRATCH);
        mesh_rt_fence_acq_rel();
    } while (mesh_impl_read_torn(entry, generation));
    return c;
}

/** The thread's number in its node (under two names), its warp, and its lane in that warp.
 * Callers: any thread.
 * Example: thread 70 is lane 6 of warp 2. */
MESH_IMPL_FN uint32_t mesh_ctx_thread(const mesh_ctx *c) { return c->thread; }
MESH_IMPL_FN uint32_t mesh_ctx_thread_id(const mesh_ctx *c) { return c->thread; }
MESH_IMPL_FN uint32_t mesh_ctx_warp(const mesh_ctx *c) { return c->warp; }
MESH_IMPL_FN uint32_t mesh_ctx_lane(const mesh_ctx *c) { return c->lane; }

/** Whether this is thread 0, whose return value is the ticket's result.
 * Callers: any thread. */
MESH_IMPL_FN bool mesh_ctx_leader(const mesh_ctx *c) { return c->thread == 0; }

/** How many warps and threads a node has, and how many nodes the program has.
 * Callers: any thread. */
MESH_IMPL_FN uint32_t mesh_ctx_warps(const mesh_ctx *c) { return c->warps; }
MESH_IMPL_FN uint32_t mesh_ctx_threads(const mesh_ctx *c) { return c->warps * MESH_NODE_THREADS; }
MESH_IMPL_FN uint32_t mesh_ctx_nodes(const mesh_ctx *c) { return c->nodes; }

/** The program's slot, this node's number, and the number of the ticket that it runs.
 * Callers: any thread. */
MESH_IMPL_FN uint32_t mesh_ctx_slot(const mesh_ctx *c) { return c->slot; }
MESH_IMPL_FN uint32_t mesh_ctx_node(const mesh_ctx *c) { return c->node; }
MESH_IMPL_FN uint32_t mesh_ctx_ticket(const mesh_ctx *c) { return c->ticket; }

/** The manifest's `param`.
 * Callers: any thread. */
MESH_IMPL_FN uint32_t mesh_ctx_param(const mesh_ctx *c) { return c->param; }

/** How many multiprocessors the device has.
 * Callers: any thread. */
MESH_IMPL_FN uint32_t mesh_ctx_sms(const mesh_ctx *c) { return mesh_rt_ld_relaxed(c->mb + MESH_H_SMS); }

/** Opens a loop that shares the indices below `n` among the node's threads, as `uint32_t i`.
 * Callers: all threads of the node, for every index to be visited.
 * Example: with 64 threads and `n` 130, thread 1 visits 1, 65 and 129. */
#define MESH_CTX_FOR_STRIDED(c, n, i) \
    for (uint32_t i = mesh_ctx_thread(c); i < (uint32_t)(n); i += mesh_ctx_threads(c))

/** The program's own view, and its size in bytes.
 * Callers: any thread. All nodes and the host share the view. */
MESH_IMPL_FN mesh_view mesh_ctx_view(const mesh_ctx *c) { return c->view; }
MESH_IMPL_FN uint32_t mesh_ctx_view_len(const mesh_ctx *c) { return c->view.len; }

/** Reads the value at byte `off` of the program's view.
 * Callers: any thread. `off` is a multiple of the value's size.
 * Result: the value, or 0 and `MESH_FAULT_VIEW_BOUNDS`.
 * Memory: payload. It sees what the host wrote before it published the ticket.
 * Example: word `i` is `mesh_ctx_view_u32(c, 4 * i)`. */
MESH_IMPL_FN uint8_t mesh_ctx_view_u8(const mesh_ctx *c, uint32_t off) { return MESH_IMPL_VIEW_GET(u8, &c->view, off); }
MESH_IMPL_FN uint32_t mesh_ctx_view_u32(const mesh_ctx *c, uint32_t off) { return MESH_IMPL_VIEW_GET(u32, &c->view, off); }
MESH_IMPL_FN float mesh_ctx_view_f32(const mesh_ctx *c, uint32_t off) { return MESH_IMPL_VIEW_GET(f32, &c->view, off); }
MESH_IMPL_FN uint64_t mesh_ctx_view_u64(const mesh_ctx *c, uint32_t off) { return MESH_IMPL_VIEW_GET(u64, &c->view, off); }

/** Writes `x` at byte `off` of the program's view, or records `MESH_FAULT_VIEW_BOUNDS`.
 * Callers: any thread. `off` is a multiple of the value's size.
 * Memory: payload. The host sees it once it has the ticket's result. */
MESH_IMPL_FN void mesh_ctx_set_u8(const mesh_ctx *c, uint32_t off, uint8_t x) { MESH_IMPL_VIEW_SET(u8, &c->view, off, x); }
MESH_IMPL_FN void mesh_ctx_set_u32(const mesh_ctx *c, uint32_t off, uint32_t x) { MESH_IMPL_VIEW_SET(u32, &c->view, off, x); }
MESH_IMPL_FN void mesh_ctx_set_f32(const mesh_ctx *c, uint32_t off, float x) { MESH_IMPL_VIEW_SET(f32, &c->view, off, x); }
MESH_IMPL_FN void mesh_ctx_set_u64(const mesh_ctx *c, uint32_t off, uint64_t x) { MESH_IMPL_VIEW_SET(u64, &c->view, off, x); }

/** The bytes of shared memory that the program has on each node: the manifest's `shared_bytes`.
 * Callers: any thread. */
MESH_IMPL_FN uint32_t mesh_ctx_shared_len(const mesh_ctx *c) { return c->smem_len; }

/** Names an array of `len` elements of `esize` bytes, at byte `off` of the program's shared memory.
 * Its contents last from one task to the next on the same node.
 * Callers: any thread.
 * Result: true; or false and `MESH_FAULT_SHARED_BOUNDS` if it does not fit or `off` is misaligned.
 * Example: `mesh_ctx_shared(c, 0, 64, sizeof(float), &tile)` needs `shared_bytes = 256`. */
MESH_IMPL_FN bool mesh_ctx_shared(const mesh_ctx *c, uint32_t off, uint32_t len, uint32_t esize, mesh_shared *out) {
    uint32_t alignment = mesh_impl_min(esize & (0u - esize), 16);
    if (esize == 0 || off % alignment != 0 || off + (uint64_t)len * esize > c->smem_len) {
        mesh_rt_fault(c->ctl, MESH_FAULT_SHARED_BOUNDS | off << 8);
        return false;
    }
    *out = (mesh_shared){c->smem + off, len, c->ctl};
    return true;
}

/** The program's scratch memory as a view, its size, or a pointer with the size stored in `*len`.
 * It is `scratch_bytes` of device memory, which a script may copy between tickets.
 * It starts as zeros and outlives a halt.
 * Callers: any thread. All nodes share it. */
MESH_IMPL_FN mesh_view mesh_ctx_scratch_view(const mesh_ctx *c) { return (mesh_view){c->scratch, c->scratch_len, c->ctl}; }
MESH_IMPL_FN uint32_t mesh_ctx_scratch_bytes(const mesh_ctx *c) { return c->scratch_len; }
MESH_IMPL_FN uint8_t *mesh_ctx_scratch_ptr(const mesh_ctx *c, uint32_t *len) {
    if (len) *len = c->scratch_len;
    return c->scratch;
}

/** Waits for the whole node.
 * Callers: all threads of the node. None may have returned from the task.
 * Memory: what any thread did before it is visible to every thread after it. */
MESH_IMPL_FN void mesh_ctx_block_barrier(const mesh_ctx *c) {
    (void)c;
    mesh_rt_bar_sync();
}

/** Adds one value from each thread, in the order of `mesh_rt_block_reduce_u32`. Integers wrap.
 * Callers: all threads of the node.
 * Result: the sum, in every thread.
 * Memory: includes a block barrier.
 * Example: 1 from each thread of 3 warps gives 96. */
MESH_IMPL_FN uint32_t mesh_ctx_block_sum_u32(const mesh_ctx *c, uint32_t v);
MESH_IMPL_FN float mesh_ctx_block_sum_f32(const mesh_ctx *c, float v);
MESH_IMPL_FN uint64_t mesh_ctx_block_sum_u64(const mesh_ctx *c, uint64_t v);

/** Finds the largest of one value from each thread. Floats compare as in `mesh_rt_max_f32`.
 * Callers: all threads of the node.
 * Result: that value, in every thread.
 * Memory: includes a block barrier. */
MESH_IMPL_FN uint32_t mesh_ctx_block_max_u32(const mesh_ctx *c, uint32_t v);
MESH_IMPL_FN float mesh_ctx_block_max_f32(const mesh_ctx *c, float v);
MESH_IMPL_FN uint64_t mesh_ctx_block_max_u64(const mesh_ctx *c, uint64_t v);

/** A prefix sum over the node, in the order of `mesh_rt_block_scan_u32`.
 * Callers: all threads of the node, with the same `inclusive`.
 * Result: the sum over the threads before this one, and this one too if `inclusive`.
 * Memory: includes a block barrier.
 * Example: 5, 1, 2, ... gives 5, 6, 8, ... if inclusive, else 0, 5, 6, ... */
MESH_IMPL_FN uint32_t mesh_ctx_block_scan_u32(const mesh_ctx *c, uint32_t v, bool inclusive);
MESH_IMPL_FN float mesh_ctx_block_scan_f32(const mesh_ctx *c, float v, bool inclusive);
MESH_IMPL_FN uint64_t mesh_ctx_block_scan_u64(const mesh_ctx *c, uint64_t v, bool inclusive);

/** Combines one value from each thread with `op`, as `mesh_rt_block_reduce_u32` does.
 * Callers: all threads of the node, with the same `identity` and `op`.
 * Result: the same in every thread.
 * Memory: includes a block barrier. */
MESH_IMPL_FN uint32_t mesh_ctx_block_reduce_u32(const mesh_ctx *c, uint32_t v, uint32_t identity, mesh_rt_op_u32 op);
MESH_IMPL_FN float mesh_ctx_block_reduce_f32(const mesh_ctx *c, float v, float identity, mesh_rt_op_f32 op);
MESH_IMPL_FN uint64_t mesh_ctx_block_reduce_u64(const mesh_ctx *c, uint64_t v, uint64_t identity, mesh_rt_op_u64 op);

/** Scans the node's values with `op`, as `mesh_rt_block_scan_u32` does.
 * Callers: all threads of the node, with the same `identity`, `op` and `inclusive`.
 * Result: the values of the threads before this one, and this one's too if `inclusive`, combined.
 * Memory: includes a block barrier. */
MESH_IMPL_FN uint32_t mesh_ctx_block_scan_u32_op(const mesh_ctx *c, uint32_t v, uint32_t identity, mesh_rt_op_u32 op, bool inclusive);
MESH_IMPL_FN float mesh_ctx_block_scan_f32_op(const mesh_ctx *c, float v, float identity, mesh_rt_op_f32 op, bool inclusive);
MESH_IMPL_FN uint64_t mesh_ctx_block_scan_u64_op(const mesh_ctx *c, uint64_t v, uint64_t identity, mesh_rt_op_u64 op, bool inclusive);

/** Hands one thread's value to the whole node.
 * Callers: all threads of the node, with the same `thread`, which must exist.
 * Result: that thread's `v`, in every thread.
 * Memory: includes a block barrier. */
MESH_IMPL_FN uint32_t mesh_ctx_block_broadcast_u32(const mesh_ctx *c, uint32_t v, uint32_t thread);
MESH_IMPL_FN float mesh_ctx_block_broadcast_f32(const mesh_ctx *c, float v, uint32_t thread);
MESH_IMPL_FN uint64_t mesh_ctx_block_broadcast_u64(const mesh_ctx *c, uint64_t v, uint32_t thread);

#define MESH_IMPL_CTX_COLLECTIVES(T, S, zero, lowest)                                                              \
    MESH_IMPL_FN T mesh_ctx_block_reduce_##S(const mesh_ctx *c, T v, T identity, mesh_rt_op_##S op) {              \
        (void)c;                                                                                                   \
        return mesh_rt_block_reduce_##S(v, identity, op);                                                          \
    }                                                                                                              \
    MESH_IMPL_FN T mesh_ctx_block_scan_##S##_op(const mesh_ctx *c, T v, T identity, mesh_rt_op_##S op, bool inclusive) { \
        (void)c;                                                                                                   \
        return mesh_rt_block_scan_##S(v, identity, op, inclusive);                                                 \
    }                                                                                                              \
    MESH_IMPL_FN T mesh_ctx_block_broadcast_##S(const mesh_ctx *c, T v, uint32_t thread) {                         \
        (void)c;                                                                                                   \
        return mesh_rt_block_broadcast_##S(v, thread);                                                             \
    }                                                                                                              \
    MESH_IMPL_FN T mesh_ctx_block_sum_##S(const mesh_ctx *c, T v) {                                                \
        return mesh_ctx_block_reduce_##S(c, v, zero, mesh_rt_add_##S);                                             \
    }                                                                                                              \
    MESH_IMPL_FN T mesh_ctx_block_max_##S(const mesh_ctx *c, T v) {                                                \
        return mesh_ctx_block_reduce_##S(c, v, lowest, mesh_rt_max_##S);                                           \
    }                                                                                                              \
    MESH_IMPL_FN T mesh_ctx_block_scan_##S(const mesh_ctx *c, T v, bool inclusive) {                               \
        return mesh_ctx_block_scan_##S##_op(c, v, zero, mesh_rt_add_##S, inclusive);                               \
    }
MESH_IMPL_CTX_COLLECTIVES(uint32_t, u32, 0, 0)
MESH_IMPL_CTX_COLLECTIVES(float, f32, MESH_RT_SUM_F32_ID, mesh_f32_from_bits(MESH_RT_MAX_F32_ID_BITS))
MESH_IMPL_CTX_COLLECTIVES(uint64_t, u64, 0, 0)

#endif
