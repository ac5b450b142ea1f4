/* The primitives of mesh/rt/prim.h for POSIX threads; what waits is in src/. Empty on nvptx64.
 * No header of the C library is included, since a program may use its names for other things. */
#include "mesh/rt/sim.h"

#if !defined(__NVPTX__) && !defined(MESH_RT_SIM_PRIM_H)
#define MESH_RT_SIM_PRIM_H

#if defined(__SANITIZE_THREAD__)
#define MESH_IMPL_TSAN 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define MESH_IMPL_TSAN 1
#endif
#endif

/* Each call keeps an address of its own, so that a stack trace names the right line. */
#ifdef __clang__
#define MESH_IMPL_PLACED MESH_IMPL_EXTERN __attribute__((nomerge))
#else
#define MESH_IMPL_PLACED MESH_IMPL_EXTERN
#endif

/* Where threads wait for each other. As on a GPU, only calls of the same kind pair up. */
typedef enum {
    MESH_IMPL_MEET_idx,
    MESH_IMPL_MEET_bfly,
    MESH_IMPL_MEET_up,
    MESH_IMPL_MEET_down,
    MESH_IMPL_MEET_BALLOT,
    MESH_IMPL_MEET_WARP,
    MESH_IMPL_MEET_NODE,
    MESH_IMPL_MEET_BEGIN,
    MESH_IMPL_MEET_END,
    MESH_IMPL_MEETINGS
} mesh_impl_meeting;

/* All zeros in a thread that is not a kernel's, which may still load, store and sleep. */
typedef struct {
    uint32_t tid, ntid, ctaid, smid, smem_bytes;
    uint8_t *smem;
    /* These tell a thread that spins from one that works, and reset when it gets something done. */
    uint32_t polls;
    uint64_t waiting_since;
    const volatile void *last_read;
} mesh_impl_sim_thread;

MESH_IMPL_EXTERN _Thread_local mesh_impl_sim_thread mesh_impl_self;

MESH_IMPL_PLACED void mesh_impl_sim_meet(mesh_impl_meeting kind);
MESH_IMPL_PLACED uint32_t mesh_impl_sim_shuffle(mesh_impl_meeting kind, uint32_t v, uint32_t source);
MESH_IMPL_PLACED uint32_t mesh_impl_sim_ballot(bool vote);
MESH_IMPL_PLACED void mesh_impl_sim_sleep(uint32_t ns);
MESH_IMPL_PLACED void mesh_impl_sim_give_way(void);
MESH_IMPL_PLACED void mesh_impl_sim_fault(uint8_t *ctl, uint32_t code);
MESH_IMPL_PLACED _Noreturn void mesh_impl_sim_trap(void);
MESH_IMPL_EXTERN void mesh_impl_sim_idle(const volatile void *sequence, uint32_t seen);
MESH_IMPL_EXTERN void mesh_impl_sim_ring_bell(void);
MESH_IMPL_EXTERN uint64_t mesh_impl_sim_now(void);
MESH_IMPL_EXTERN void *mesh_impl_sim_array(const void *key, size_t bytes);
MESH_IMPL_EXTERN uint32_t mesh_impl_sim_add_f32(const volatile void *where, uint32_t a, uint32_t b);
MESH_IMPL_EXTERN void mesh_impl_sim_fence(bool sequential);
/* With these, ThreadSanitizer sees the order that fences give. */
MESH_IMPL_EXTERN void mesh_impl_sim_will_write(volatile void *p);
MESH_IMPL_EXTERN void mesh_impl_sim_has_read(const volatile void *p);

/* The address of the static byte names the declaration, and the array is made at a node's first call. */
#define MESH_IMPL_SHARED(T, name, n, key)                                        \
    static uint8_t key[1 + 0 * sizeof(__typeof__(T)[n])];                        \
    __typeof__(T) *const name = (void *)mesh_impl_sim_array(key, sizeof(__typeof__(T)[n]))

MESH_IMPL_FN uint32_t mesh_rt_tid(void) { return mesh_impl_self.tid; }
MESH_IMPL_FN uint32_t mesh_rt_ntid(void) { return mesh_impl_self.ntid; }
MESH_IMPL_FN uint32_t mesh_rt_ctaid(void) { return mesh_impl_self.ctaid; }
MESH_IMPL_FN uint32_t mesh_rt_smid(void) { return mesh_impl_self.smid; }
MESH_IMPL_FN uint32_t mesh_rt_dyn_smem(void) { return mesh_impl_self.smem_bytes; }
MESH_IMPL_FN uint8_t *mesh_rt_smem_base(void) { return mesh_impl_self.smem; }
MESH_IMPL_FN uint64_t mesh_rt_gtimer(void) { return mesh_impl_sim_now(); }

MESH_IMPL_FN void mesh_impl_compiler_barrier(void) { __asm__ volatile("" : : : "memory"); }

#define MESH_IMPL_POLLS_PER_LOOK 64

/* Counts an access that may be a turn of a spin. */
MESH_IMPL_FN void mesh_impl_polled(void) {
    if (__builtin_expect(++mesh_impl_self.polls % MESH_IMPL_POLLS_PER_LOOK == 0, 0)) mesh_impl_sim_give_way();
}

MESH_IMPL_FN void mesh_impl_progressed(void) {
    mesh_impl_self.polls = 0;
    mesh_impl_self.waiting_since = 0;
}

MESH_IMPL_FN void mesh_impl_will_write(volatile void *p) {
    (void)p;
#ifdef MESH_IMPL_TSAN
    mesh_impl_sim_will_write(p);
#endif
    mesh_impl_compiler_barrier();
}

MESH_IMPL_FN void mesh_impl_has_read(const volatile void *p) {
    (void)p;
    mesh_impl_compiler_barrier();
#ifdef MESH_IMPL_TSAN
    mesh_impl_sim_has_read(p);
#endif
}

#define MESH_IMPL_WORD(S, p) ((volatile mesh_impl_##S *)(p))

#define MESH_IMPL_LOAD(name, T, S, order)                                      \
    MESH_IMPL_FN T name(const volatile void *p) {                              \
        mesh_impl_compiler_barrier();                                          \
        T v = __atomic_load_n((const volatile mesh_impl_##S *)p, order);       \
        mesh_impl_has_read(p);                                                 \
        mesh_impl_polled();                                                    \
        return v;                                                              \
    }
MESH_IMPL_LOAD(mesh_rt_ld_acquire, uint32_t, u32, __ATOMIC_ACQUIRE)
MESH_IMPL_LOAD(mesh_rt_ld_acquire64, uint64_t, u64, __ATOMIC_ACQUIRE)
MESH_IMPL_LOAD(mesh_rt_ld_relaxed, uint32_t, u32, __ATOMIC_RELAXED)
MESH_IMPL_LOAD(mesh_rt_ld_relaxed64, uint64_t, u64, __ATOMIC_RELAXED)

MESH_IMPL_FN uint32_t mesh_impl_ld_guarded(const volatile void *p) {
    return __atomic_load_n((const volatile mesh_impl_u32 *)p, __ATOMIC_RELAXED);
}

#define MESH_IMPL_STORE(name, T, S, order)                \
    MESH_IMPL_FN void name(volatile void *p, T v) {       \
        mesh_impl_will_write(p);                          \
        __atomic_store_n(MESH_IMPL_WORD(S, p), v, order); \
        mesh_impl_compiler_barrier();                     \
        mesh_impl_self.waiting_since = 0;                 \
    }
MESH_IMPL_STORE(mesh_rt_st_release, uint32_t, u32, __ATOMIC_RELEASE)
MESH_IMPL_STORE(mesh_rt_st_release64, uint64_t, u64, __ATOMIC_RELEASE)
MESH_IMPL_STORE(mesh_rt_st_relaxed, uint32_t, u32, __ATOMIC_RELAXED)

/* Payload is volatile and not atomic, so that ThreadSanitizer reports its races. */
#define MESH_IMPL_READ(name, T, S)                                  \
    MESH_IMPL_FN T name(const volatile void *p) {                   \
        mesh_impl_compiler_barrier();                               \
        T v = *(const volatile mesh_impl_##S *)p;                   \
        mesh_impl_compiler_barrier();                               \
        if (p == mesh_impl_self.last_read) mesh_impl_polled();      \
        mesh_impl_self.last_read = p;                               \
        return v;                                                   \
    }
MESH_IMPL_READ(mesh_rt_rd, uint32_t, u32)
MESH_IMPL_READ(mesh_rt_rd64, uint64_t, u64)

#define MESH_IMPL_WRITE(name, T, S)                 \
    MESH_IMPL_FN void name(volatile void *p, T v) { \
        mesh_impl_compiler_barrier();               \
        MESH_IMPL_PAYLOAD(S, p) = v;                \
        mesh_impl_compiler_barrier();               \
    }
MESH_IMPL_WRITE(mesh_rt_wrb, uint8_t, u8)
MESH_IMPL_WRITE(mesh_rt_wr, uint32_t, u32)
MESH_IMPL_WRITE(mesh_rt_wr64, uint64_t, u64)

/* One that leaves the word as it was may be a turn of a spin. */
#define MESH_IMPL_ATOM(name, T, S, builtin, unchanged)              \
    MESH_IMPL_FN T name(volatile void *p, T v) {                    \
        mesh_impl_will_write(p);                                    \
        T old = builtin(MESH_IMPL_WORD(S, p), v, __ATOMIC_RELAXED); \
        mesh_impl_has_read(p);                                      \
        if (unchanged) mesh_impl_polled();                          \
        return old;                                                 \
    }
MESH_IMPL_ATOM(mesh_rt_atom_add, uint32_t, u32, __atomic_fetch_add, v == 0)
MESH_IMPL_ATOM(mesh_rt_atom_add64, uint64_t, u64, __atomic_fetch_add, v == 0)
MESH_IMPL_ATOM(mesh_rt_atom_or, uint32_t, u32, __atomic_fetch_or, (old | v) == old)
MESH_IMPL_ATOM(mesh_rt_atom_and, uint32_t, u32, __atomic_fetch_and, (old & v) == old)
MESH_IMPL_ATOM(mesh_rt_atom_exch, uint32_t, u32, __atomic_exchange_n, old == v)

#define MESH_IMPL_TRY_SWAP(p, old, new) \
    __atomic_compare_exchange_n(MESH_IMPL_WORD(u32, p), &(old), new, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

MESH_IMPL_FN uint32_t mesh_rt_atom_cas(volatile void *p, uint32_t expected, uint32_t desired) {
    uint32_t old = expected;
    mesh_impl_will_write(p);
    bool changed = MESH_IMPL_TRY_SWAP(p, old, desired) && desired != expected;
    mesh_impl_has_read(p);
    if (changed) mesh_impl_progressed();
    else mesh_impl_polled();
    return old;
}

/* Replaces the word `old` by `new`, and returns `result`. */
#define MESH_IMPL_UPDATE(name, T, new, result)                                    \
    MESH_IMPL_FN T name(volatile void *p, T v) {                                  \
        mesh_impl_will_write(p);                                                  \
        uint32_t old = __atomic_load_n(MESH_IMPL_WORD(u32, p), __ATOMIC_RELAXED); \
        while (!MESH_IMPL_TRY_SWAP(p, old, new)) continue;                        \
        mesh_impl_has_read(p);                                                    \
        return result;                                                            \
    }
MESH_IMPL_UPDATE(mesh_rt_atom_min_u32, uint32_t, v < old ? v : old, old)
MESH_IMPL_UPDATE(mesh_rt_atom_max_u32, uint32_t, v > old ? v : old, old)
MESH_IMPL_UPDATE(mesh_rt_atom_min_i32, int32_t, v < (int32_t)old ? (uint32_t)v : old, (int32_t)old)
MESH_IMPL_UPDATE(mesh_rt_atom_max_i32, int32_t, v > (int32_t)old ? (uint32_t)v : old, (int32_t)old)
MESH_IMPL_UPDATE(mesh_rt_atom_add_f32, float, mesh_impl_sim_add_f32(p, old, mesh_f32_bits(v)), mesh_f32_from_bits(old))

#define MESH_IMPL_REDUCE(name, T, S, order)                 \
    MESH_IMPL_FN void name(volatile void *p, T v) {         \
        mesh_impl_will_write(p);                            \
        __atomic_fetch_add(MESH_IMPL_WORD(S, p), v, order); \
        mesh_impl_compiler_barrier();                       \
    }
MESH_IMPL_REDUCE(mesh_rt_red_add, uint32_t, u32, __ATOMIC_RELAXED)
MESH_IMPL_REDUCE(mesh_impl_red_add64, uint64_t, u64, __ATOMIC_RELAXED)
MESH_IMPL_REDUCE(mesh_impl_stat_add, uint32_t, u32, __ATOMIC_RELAXED)
MESH_IMPL_REDUCE(mesh_impl_stat_add_release, uint32_t, u32, __ATOMIC_RELEASE)

MESH_IMPL_FN uint32_t mesh_impl_ld_acquire_gpu(const volatile void *p) { return mesh_rt_ld_acquire(p); }
MESH_IMPL_FN void mesh_impl_st_release_gpu(volatile void *p, uint32_t v) { mesh_rt_st_release(p, v); }
MESH_IMPL_FN uint32_t mesh_impl_add_acq_rel_gpu(volatile void *p, uint32_t v) { return __atomic_fetch_add(MESH_IMPL_WORD(u32, p), v, __ATOMIC_ACQ_REL); }

MESH_IMPL_FN bool mesh_impl_leads(void) { return mesh_rt_tid() == 0; }
MESH_IMPL_FN uint32_t mesh_impl_lane_here(void) { return mesh_rt_lane(); }

/* A release, for tests that watch P_DONE and then read the view. */
MESH_IMPL_FN void mesh_impl_wake_host(void) { mesh_impl_sim_ring_bell(); }

MESH_IMPL_FN void mesh_rt_fault(uint8_t *ctl, uint32_t code) { mesh_impl_sim_fault(ctl, code); }
MESH_IMPL_FN _Noreturn void mesh_rt_trap(void) { mesh_impl_sim_trap(); }
MESH_IMPL_FN void mesh_rt_fence_sc(void) { mesh_impl_sim_fence(true); }
MESH_IMPL_FN void mesh_rt_fence_acq_rel(void) { mesh_impl_sim_fence(false); }
MESH_IMPL_FN void mesh_rt_nanosleep(uint32_t ns) { mesh_impl_sim_sleep(ns); }
MESH_IMPL_FN void mesh_impl_idle(const volatile void *sequence, uint32_t seen) { mesh_impl_sim_idle(sequence, seen); }
MESH_IMPL_FN void mesh_rt_warp_sync(void) { mesh_impl_sim_meet(MESH_IMPL_MEET_WARP); }
MESH_IMPL_FN void mesh_rt_bar_sync(void) { mesh_impl_sim_meet(MESH_IMPL_MEET_NODE); }
MESH_IMPL_FN void mesh_impl_begin_task(void) { mesh_impl_sim_meet(MESH_IMPL_MEET_BEGIN); }
MESH_IMPL_FN void mesh_impl_end_task(void) { mesh_impl_sim_meet(MESH_IMPL_MEET_END); }
MESH_IMPL_FN uint32_t mesh_rt_ballot(bool vote) { return mesh_impl_sim_ballot(vote); }

/* PTX takes the operand modulo 32. A lane whose source is outside the warp keeps its value. */
#define MESH_IMPL_SHUFFLE(mode, source)                                      \
    MESH_IMPL_FN uint32_t mesh_rt_shfl_##mode(uint32_t v, uint32_t b) {      \
        b %= MESH_NODE_THREADS;                                              \
        return mesh_impl_sim_shuffle(MESH_IMPL_MEET_##mode, v, source);      \
    }
MESH_IMPL_SHUFFLE(idx, b)
MESH_IMPL_SHUFFLE(bfly, mesh_rt_lane() ^ b)
MESH_IMPL_SHUFFLE(up, mesh_rt_lane() - b)
MESH_IMPL_SHUFFLE(down, mesh_rt_lane() + b)

#endif
