/** # Primitives
 * Each is one PTX instruction. A pointer may point to global or shared memory, and must be aligned
 * to the value. The compiler moves no memory access across a primitive that touches memory, waits
 * or exchanges values. An integer atomic on a pointer to `float` is a compile error, and so is any atomic on
 * a pointer to `double`: cast the pointer to work on the bits.
 *
 * An atomic is indivisible among all threads of the GPU. The host is sure to see its result once the
 * thread has gone on to a release or a fence, or the ticket is done. */
#ifndef MESH_RT_PRIM_H
#define MESH_RT_PRIM_H

#include "mesh/abi.h"

/** The thread's number in its node (`%tid.x`), its lane in its warp, the node's number of threads
 * (`%ntid.x`), and the node's number (`%ctaid.x`).
 * Callers: any thread.
 * Example: thread 70 is lane 6 of warp 2. */
MESH_IMPL_FN uint32_t mesh_rt_tid(void);
MESH_IMPL_FN uint32_t mesh_rt_lane(void);
MESH_IMPL_FN uint32_t mesh_rt_ntid(void);
MESH_IMPL_FN uint32_t mesh_rt_ctaid(void);

/** The multiprocessor that runs this thread (`%smid`).
 * Callers: any thread. */
MESH_IMPL_FN uint32_t mesh_rt_smid(void);

/** The node's shared memory, and its size in bytes. The first `MESH_RT_SHARED_BYTES` belong to the
 * runtime, the rest to the program.
 * Callers: any thread. */
MESH_IMPL_FN uint8_t *mesh_rt_smem_base(void);
MESH_IMPL_FN uint32_t mesh_rt_dyn_smem(void);

/** Declares `name`, a pointer to `n` elements of type `T` in the node's shared memory, in addition
 * to the manifest's `shared_bytes`. Write it inside a function, with a constant `n`. Each declaration
 * is an array of its own, aligned to 16 bytes, and lasts from one task to the next. The simulators
 * zero it at a launch; a GPU does not.
 * Callers: any thread. All threads of a node get the same array.
 * Memory: plain memory, which a barrier must order.
 * Example: `MESH_SHARED(float, tile, 256);` and then `tile[mesh_rt_tid()] = x;` */
#define MESH_SHARED(T, name, n) MESH_IMPL_SHARED(T, name, n, mesh_impl_shared_##name)

/** The device's clock in nanoseconds (`%globaltimer`). In the wasm simulator it is virtual.
 * Callers: any thread. */
MESH_IMPL_FN uint64_t mesh_rt_gtimer(void);

/** Sleeps for about `ns` nanoseconds: between none and twice as long, and at most 1 ms.
 * Callers: any thread. Call it in a loop that waits for another thread.
 * Memory: orders nothing. */
MESH_IMPL_FN void mesh_rt_nanosleep(uint32_t ns);

/** Loads a word that another thread or the host may be writing (`ld.acquire.sys`).
 * Callers: any thread.
 * Memory: if it reads what a release stored, then everything before that release is visible to
 * what this thread does next.
 * Example: `while (!mesh_rt_ld_acquire(flag)) mesh_rt_nanosleep(200);` and then read the data. */
MESH_IMPL_FN uint32_t mesh_rt_ld_acquire(const volatile void *p);
MESH_IMPL_FN uint64_t mesh_rt_ld_acquire64(const volatile void *p);

/** Loads a word that another thread or the host may be writing (`ld.relaxed.sys`).
 * Callers: any thread.
 * Memory: the value is never torn, but says nothing about any other address. */
MESH_IMPL_FN uint32_t mesh_rt_ld_relaxed(const volatile void *p);
MESH_IMPL_FN uint64_t mesh_rt_ld_relaxed64(const volatile void *p);

/** Stores a word that another thread or the host may be reading (`st.release.sys`).
 * Callers: any thread.
 * Memory: whoever acquires this value sees this thread's earlier accesses, and those that a barrier
 * has ordered before them.
 * Example: write the data, and then `mesh_rt_st_release(flag, 1);` */
MESH_IMPL_FN void mesh_rt_st_release(volatile void *p, uint32_t v);
MESH_IMPL_FN void mesh_rt_st_release64(volatile void *p, uint64_t v);

/** Stores a word that another thread or the host may be reading (`st.relaxed.sys`).
 * Callers: any thread.
 * Memory: the value is never torn, but publishes no other address. */
MESH_IMPL_FN void mesh_rt_st_relaxed(volatile void *p, uint32_t v);

/** Adds, ors or ands `v` into a word in one indivisible step (`atom.relaxed.gpu`).
 * Callers: any thread. The host must not modify the same word.
 * Result: the word's value before.
 * Memory: orders no other address; add a fence for that.
 * Example: 32 lanes that add 1 to a word holding 0 get 0 to 31, in some order. */
MESH_IMPL_FN uint32_t mesh_rt_atom_add(volatile void *p, uint32_t v);
MESH_IMPL_FN uint32_t mesh_rt_atom_or(volatile void *p, uint32_t v);
MESH_IMPL_FN uint32_t mesh_rt_atom_and(volatile void *p, uint32_t v);

/** Adds `v` to a 64-bit word in one indivisible step (`atom.relaxed.gpu.add.u64`).
 * Callers: any thread. The host must not modify the same word.
 * Result: the word's value before.
 * Memory: orders no other address. */
MESH_IMPL_FN uint64_t mesh_rt_atom_add64(volatile void *p, uint64_t v);

/** Adds `v` to a float in one indivisible step (`atom.relaxed.gpu.add.f32`). Subnormals are flushed
 * in global memory, and kept in shared memory. Rounding makes a sum depend on the order in which
 * threads arrive; for the same bits in every run, use a collective.
 * Callers: any thread. The host must not modify the same word.
 * Result: the float's value before.
 * Memory: orders no other address. */
MESH_IMPL_FN float mesh_rt_atom_add_f32(volatile void *p, float v);

/** Keeps the smaller or the larger of a word and `v`, in one indivisible step (`atom.relaxed.gpu.min`).
 * Callers: any thread. The host must not modify the same word.
 * Result: the word's value before.
 * Memory: orders no other address.
 * Example: with -1 in the word and 5 as `v`, `max_i32` leaves 5 and `max_u32` leaves 0xffffffff. */
MESH_IMPL_FN uint32_t mesh_rt_atom_min_u32(volatile void *p, uint32_t v);
MESH_IMPL_FN uint32_t mesh_rt_atom_max_u32(volatile void *p, uint32_t v);
MESH_IMPL_FN int32_t mesh_rt_atom_min_i32(volatile void *p, int32_t v);
MESH_IMPL_FN int32_t mesh_rt_atom_max_i32(volatile void *p, int32_t v);

/** Swaps `v` into a word in one indivisible step (`atom.relaxed.gpu.exch`).
 * Callers: any thread. The host must not modify the same word.
 * Result: the word's value before.
 * Memory: orders no other address; a lock needs a fence after it. */
MESH_IMPL_FN uint32_t mesh_rt_atom_exch(volatile void *p, uint32_t v);

/** Stores `desired` if the word holds `expected`, in one indivisible step (`atom.relaxed.gpu.cas`).
 * Callers: any thread. The host must not modify the same word.
 * Result: the word's value before, which is `expected` exactly when the store happened.
 * Memory: orders no other address; a lock needs a fence after it. */
MESH_IMPL_FN uint32_t mesh_rt_atom_cas(volatile void *p, uint32_t expected, uint32_t desired);

/** Adds `v` to a word in one indivisible step, without fetching it (`red.relaxed.gpu`).
 * Callers: any thread. The host must not modify the same word.
 * Memory: orders no other address. */
MESH_IMPL_FN void mesh_rt_red_add(volatile void *p, uint32_t v);

/** Orders this thread's accesses (`fence.acq_rel.sys`).
 * Callers: any thread.
 * Memory: it makes a later relaxed store or atomic a release, and an earlier relaxed load or atomic
 * an acquire. */
MESH_IMPL_FN void mesh_rt_fence_acq_rel(void);

/** The strongest fence (`fence.sc.sys`).
 * Callers: any thread.
 * Memory: as `mesh_rt_fence_acq_rel`, and all such fences happen in one order. Of two threads that
 * each store, fence and then load the other's word, at least one sees the other's store. */
MESH_IMPL_FN void mesh_rt_fence_sc(void);

/** Waits for the whole warp (`bar.warp.sync`).
 * Callers: all 32 lanes.
 * Memory: what any lane did before it is visible to every lane after it. */
MESH_IMPL_FN void mesh_rt_warp_sync(void);

/** Waits for the whole node (`barrier.sync 0`).
 * Callers: all threads of the node. None may have returned from the task.
 * Memory: what any thread did before it is visible to every thread after it. */
MESH_IMPL_FN void mesh_rt_bar_sync(void);

/** Reads another lane's value (`shfl.sync.idx`).
 * Callers: all 32 lanes; each may name a different `source`.
 * Result: the `v` of lane `source % 32`.
 * Memory: orders nothing.
 * Example: with `source` 0 everywhere, all get lane 0's value. */
MESH_IMPL_FN uint32_t mesh_rt_shfl_idx(uint32_t v, uint32_t source);
MESH_IMPL_FN float mesh_rt_shfl_idx_f(float v, uint32_t source);

/** Swaps values between pairs of lanes (`shfl.sync.bfly`).
 * Callers: all 32 lanes.
 * Result: the `v` of lane `lane ^ mask`.
 * Memory: orders nothing.
 * Example: with `mask` 1, the values 0, 1, 2, 3, ... become 1, 0, 3, 2, ... */
MESH_IMPL_FN uint32_t mesh_rt_shfl_bfly(uint32_t v, uint32_t mask);
MESH_IMPL_FN float mesh_rt_shfl_bfly_f(float v, uint32_t mask);

/** Moves values towards higher lanes (`shfl.sync.up`).
 * Callers: all 32 lanes.
 * Result: the `v` of lane `lane - distance`. Lanes below `distance` keep their own.
 * Memory: orders nothing.
 * Example: with `distance` 2, the values 0, 1, 2, 3, ... become 0, 1, 0, 1, 2, ... */
MESH_IMPL_FN uint32_t mesh_rt_shfl_up(uint32_t v, uint32_t distance);
MESH_IMPL_FN float mesh_rt_shfl_up_f(float v, uint32_t distance);

/** Moves values towards lower lanes (`shfl.sync.down`).
 * Callers: all 32 lanes.
 * Result: the `v` of lane `lane + distance`. The top `distance` lanes keep their own.
 * Memory: orders nothing.
 * Example: with `distance` 2, the values ..., 28, 29, 30, 31 become ..., 30, 31, 30, 31. */
MESH_IMPL_FN uint32_t mesh_rt_shfl_down(uint32_t v, uint32_t distance);
MESH_IMPL_FN float mesh_rt_shfl_down_f(float v, uint32_t distance);

/** Collects one bit from each lane (`vote.sync.ballot`).
 * Callers: all 32 lanes.
 * Result: in every lane, a word whose bit i is lane i's `vote`.
 * Memory: orders nothing.
 * Example: `mesh_rt_ballot(lane < 4)` is 15. */
MESH_IMPL_FN uint32_t mesh_rt_ballot(bool vote);

/** Reads payload, which is ordinary data (`ld.volatile`).
 * Callers: any thread.
 * Memory: a barrier or an acquire/release pair must order it against another thread's write. */
MESH_IMPL_FN uint32_t mesh_rt_rd(const volatile void *p);
MESH_IMPL_FN uint64_t mesh_rt_rd64(const volatile void *p);
MESH_IMPL_FN float mesh_rt_rdf(const volatile void *p);

/** Writes payload, which is ordinary data (`st.volatile`).
 * Callers: any thread.
 * Memory: a barrier or an acquire/release pair must order it against another thread's access. */
MESH_IMPL_FN void mesh_rt_wrb(volatile void *p, uint8_t v);
MESH_IMPL_FN void mesh_rt_wr(volatile void *p, uint32_t v);
MESH_IMPL_FN void mesh_rt_wr64(volatile void *p, uint64_t v);
MESH_IMPL_FN void mesh_rt_wrf(volatile void *p, float v);

/** Records a fault in a control block, unless one is there already. The host ends the run.
 * Callers: any thread. `code` is not 0, and has the form `MESH_FAULT_... | detail << 8`.
 * Memory: orders nothing. */
MESH_IMPL_FN void mesh_rt_fault(uint8_t *ctl, uint32_t code);

/** Ends the run with a `trap` finding at this line.
 * Callers: any thread. */
MESH_IMPL_FN _Noreturn void mesh_rt_trap(void);

/** A float's bits, and the float with given bits. Subnormals and NaNs pass unchanged.
 * Callers: any thread.
 * Example: 1.0f has the bits 0x3f800000. */
MESH_IMPL_FN uint32_t mesh_f32_bits(float v);
MESH_IMPL_FN float mesh_f32_from_bits(uint32_t bits);

/* A target defines the functions declared here that have no body below, and the macros
 * MESH_IMPL_BEFORE_KERNEL, MESH_IMPL_KERNEL and MESH_IMPL_SHARED. No header above this one knows the target. */

/* The node loop's barriers, which a task's stray barrier cannot pair with. Only thread 0 has to
 * wait at the end of a task, since the others go straight to the beginning of the next. */
MESH_IMPL_FN void mesh_impl_begin_task(void);
MESH_IMPL_FN void mesh_impl_end_task(void);
/* Whether this is thread 0, asked afresh. A compiler that knew two answers to be the same would give
 * that thread a copy of the node loop, and so part it from its warp in every task. */
MESH_IMPL_FN bool mesh_impl_leads(void);
/* The lane, read afresh, so that nothing computed from it is hoisted into a register that lasts for a whole loop. */
MESH_IMPL_FN uint32_t mesh_impl_lane_here(void);
/* Pauses a node whose ring entry still holds `seen`. */
MESH_IMPL_FN void mesh_impl_idle(const volatile void *sequence, uint32_t seen);
/* Follows a write that the host may be waiting for. */
MESH_IMPL_FN void mesh_impl_wake_host(void);
/* A relaxed load of a word that changes only under a seqlock or a held gate, or never. */
MESH_IMPL_FN uint32_t mesh_impl_ld_guarded(const volatile void *p);
MESH_IMPL_FN void mesh_impl_red_add64(volatile void *p, uint64_t v);
/* Ordered accesses among the device's threads alone, which need not wait for the bus. */
MESH_IMPL_FN uint32_t mesh_impl_ld_acquire_gpu(const volatile void *p);
MESH_IMPL_FN void mesh_impl_st_release_gpu(volatile void *p, uint32_t v);
MESH_IMPL_FN uint32_t mesh_impl_add_acq_rel_gpu(volatile void *p, uint32_t v);
/* Atomic additions that a simulator does not take for progress: relaxed, and a release. */
MESH_IMPL_FN void mesh_impl_stat_add(volatile void *p, uint32_t v);
MESH_IMPL_FN void mesh_impl_stat_add_release(volatile void *p, uint32_t v);

/* The pause between two looks at a word. It is fixed, so that each turn of a wait is like the last. */
#define MESH_IMPL_POLL_NS 250

/* Payload as an lvalue. Unlike mesh_rt_rd, it lets the compiler fold offsets and infer the state space. */
typedef uint8_t __attribute__((may_alias)) mesh_impl_u8;
typedef uint32_t __attribute__((may_alias)) mesh_impl_u32;
typedef uint64_t __attribute__((may_alias)) mesh_impl_u64;
typedef float __attribute__((may_alias)) mesh_impl_f32;
#define MESH_IMPL_PAYLOAD(S, p) (*(volatile mesh_impl_##S *)(p))

MESH_IMPL_FN uint32_t mesh_f32_bits(float v) {
    return (union { float value; uint32_t bits; }){.value = v}.bits;
}

MESH_IMPL_FN float mesh_f32_from_bits(uint32_t bits) {
    return (union { float value; uint32_t bits; }){.bits = bits}.value;
}

MESH_IMPL_FN uint32_t mesh_rt_lane(void) { return mesh_rt_tid() % MESH_NODE_THREADS; }

#define MESH_IMPL_FLOAT_SHUFFLE(mode)                                        \
    MESH_IMPL_FN float mesh_rt_shfl_##mode##_f(float v, uint32_t b) {        \
        return mesh_f32_from_bits(mesh_rt_shfl_##mode(mesh_f32_bits(v), b)); \
    }
MESH_IMPL_FLOAT_SHUFFLE(idx)
MESH_IMPL_FLOAT_SHUFFLE(bfly)
MESH_IMPL_FLOAT_SHUFFLE(up)
MESH_IMPL_FLOAT_SHUFFLE(down)

MESH_IMPL_FN float mesh_rt_rdf(const volatile void *p) { return mesh_f32_from_bits(mesh_rt_rd(p)); }
MESH_IMPL_FN void mesh_rt_wrf(volatile void *p, float v) { mesh_rt_wr(p, mesh_f32_bits(v)); }

MESH_IMPL_FN uint32_t mesh_impl_min(uint32_t a, uint32_t b) { return a < b ? a : b; }

#ifdef __NVPTX__
#include "mesh/rt/ptx.h"
#else
#include "mesh/rt/sim.h"
#endif

#endif
