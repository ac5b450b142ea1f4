/* The primitives of mesh/rt/prim.h for nvptx64. Empty on other targets.
 * Read-modify-writes have the scope .gpu: over PCIe, NVIDIA does not promise that those of .sys are atomic.
 * The simulator reads the comments "mesh:fault" and "mesh:statistic" in the PTX. */
#if defined(__NVPTX__) && !defined(MESH_RT_PTX_H)
#define MESH_RT_PTX_H

#include "mesh/rt/prim.h"

#define MESH_IMPL_KERNEL __attribute__((nvptx_kernel)) void mesh_main
#define MESH_IMPL_BEFORE_KERNEL uint32_t mesh_impl_abi __asm__("MESH_RT_ABI") = MESH_RT_ABI;

/* PTX cannot initialise shared memory. "used" keeps the optimiser from guessing what the array starts with. */
#define MESH_IMPL_SHARED(T, name, n, array)                                                                    \
    static __attribute__((address_space(3), aligned(16), loader_uninitialized, used)) uint8_t array[sizeof(__typeof__(T)[n])]; \
    __typeof__(T) *const name = (void *)(uint8_t *)array

extern __attribute__((address_space(3), aligned(16))) uint8_t mesh_smem[];

MESH_IMPL_FN uint8_t *mesh_rt_smem_base(void) { return (uint8_t *)mesh_smem; }

MESH_IMPL_FN uint32_t mesh_rt_tid(void) { return (uint32_t)__nvvm_read_ptx_sreg_tid_x(); }
MESH_IMPL_FN uint32_t mesh_rt_ntid(void) { return (uint32_t)__nvvm_read_ptx_sreg_ntid_x(); }
MESH_IMPL_FN uint32_t mesh_rt_ctaid(void) { return (uint32_t)__nvvm_read_ptx_sreg_ctaid_x(); }

MESH_IMPL_FN uint32_t mesh_rt_dyn_smem(void) {
    uint32_t bytes;
    __asm__("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    return bytes;
}

/* Returns the result of an instruction, which the compiler may not drop or move. */
#define MESH_IMPL_RETURN_ASM(T, constraint, text, ...)                    \
    T result;                                                             \
    __asm__ volatile(text : constraint(result) : __VA_ARGS__ : "memory"); \
    return result
#define MESH_IMPL_ASM(text, ...) __asm__ volatile(text : : __VA_ARGS__ : "memory")

MESH_IMPL_FN uint32_t mesh_rt_smid(void) { MESH_IMPL_RETURN_ASM(uint32_t, "=r", "mov.u32 %0, %%smid;", ); }
MESH_IMPL_FN uint64_t mesh_rt_gtimer(void) { MESH_IMPL_RETURN_ASM(uint64_t, "=l", "mov.u64 %0, %%globaltimer;", ); }

#define MESH_IMPL_LOAD(name, T, constraint, instruction)                       \
    MESH_IMPL_FN T name(const volatile void *p) {                              \
        MESH_IMPL_RETURN_ASM(T, constraint, instruction " %0, [%1];", "l"(p)); \
    }
MESH_IMPL_LOAD(mesh_rt_ld_acquire, uint32_t, "=r", "ld.acquire.sys.u32")
MESH_IMPL_LOAD(mesh_rt_ld_acquire64, uint64_t, "=l", "ld.acquire.sys.u64")
MESH_IMPL_LOAD(mesh_rt_ld_relaxed, uint32_t, "=r", "ld.relaxed.sys.u32")
MESH_IMPL_LOAD(mesh_rt_ld_relaxed64, uint64_t, "=l", "ld.relaxed.sys.u64")
MESH_IMPL_LOAD(mesh_impl_ld_acquire_gpu, uint32_t, "=r", "ld.acquire.gpu.u32")
MESH_IMPL_LOAD(mesh_rt_rd, uint32_t, "=r", "ld.volatile.u32")
MESH_IMPL_LOAD(mesh_rt_rd64, uint64_t, "=l", "ld.volatile.u64")

/* PTX takes volatile for relaxed at system scope. */
MESH_IMPL_FN uint32_t mesh_impl_ld_guarded(const volatile void *p) { return *(const volatile mesh_impl_u32 *)p; }

#define MESH_IMPL_STORE(name, T, constraint, text) \
    MESH_IMPL_FN void name(volatile void *p, T v) { MESH_IMPL_ASM(text, "l"(p), constraint(v)); }
MESH_IMPL_STORE(mesh_rt_st_release, uint32_t, "r", "st.release.sys.u32 [%0], %1;")
MESH_IMPL_STORE(mesh_rt_st_release64, uint64_t, "l", "st.release.sys.u64 [%0], %1;")
MESH_IMPL_STORE(mesh_rt_st_relaxed, uint32_t, "r", "st.relaxed.sys.u32 [%0], %1;")
MESH_IMPL_STORE(mesh_impl_st_release_gpu, uint32_t, "r", "st.release.gpu.u32 [%0], %1;")
MESH_IMPL_STORE(mesh_impl_red_add64, uint64_t, "l", "red.relaxed.gpu.add.u64 [%0], %1;")
MESH_IMPL_STORE(mesh_rt_wr, uint32_t, "r", "st.volatile.u32 [%0], %1;")
MESH_IMPL_STORE(mesh_rt_wr64, uint64_t, "l", "st.volatile.u64 [%0], %1;")
MESH_IMPL_STORE(mesh_rt_red_add, uint32_t, "r", "red.relaxed.gpu.add.u32 [%0], %1;")
MESH_IMPL_STORE(mesh_impl_stat_add, uint32_t, "r", "red.relaxed.gpu.add.u32 [%0], %1; // mesh:statistic")

/* A release at the addition's own scope would not reach the host. */
MESH_IMPL_FN void mesh_impl_stat_add_release(volatile void *p, uint32_t v) {
    mesh_rt_fence_acq_rel();
    mesh_impl_stat_add(p, v);
}

MESH_IMPL_FN void mesh_rt_wrb(volatile void *p, uint8_t v) {
    MESH_IMPL_ASM("st.volatile.u8 [%0], %1;", "l"(p), "r"((uint32_t)v));
}

#define MESH_IMPL_ATOM(name, T, constraint, operation)                                                                \
    MESH_IMPL_FN T name(volatile void *p, T v) {                                                                      \
        MESH_IMPL_RETURN_ASM(T, "=" constraint, "atom.relaxed.gpu." operation " %0, [%1], %2;", "l"(p), constraint(v)); \
    }
MESH_IMPL_ATOM(mesh_rt_atom_add, uint32_t, "r", "add.u32")
MESH_IMPL_ATOM(mesh_rt_atom_or, uint32_t, "r", "or.b32")
MESH_IMPL_ATOM(mesh_rt_atom_and, uint32_t, "r", "and.b32")
MESH_IMPL_ATOM(mesh_rt_atom_exch, uint32_t, "r", "exch.b32")
MESH_IMPL_ATOM(mesh_rt_atom_add64, uint64_t, "l", "add.u64")
MESH_IMPL_ATOM(mesh_rt_atom_add_f32, float, "f", "add.f32")
MESH_IMPL_ATOM(mesh_rt_atom_min_u32, uint32_t, "r", "min.u32")
MESH_IMPL_ATOM(mesh_rt_atom_max_u32, uint32_t, "r", "max.u32")
MESH_IMPL_ATOM(mesh_rt_atom_min_i32, int32_t, "r", "min.s32")
MESH_IMPL_ATOM(mesh_rt_atom_max_i32, int32_t, "r", "max.s32")

MESH_IMPL_FN uint32_t mesh_impl_add_acq_rel_gpu(volatile void *p, uint32_t v) {
    MESH_IMPL_RETURN_ASM(uint32_t, "=r", "atom.acq_rel.gpu.add.u32 %0, [%1], %2;", "l"(p), "r"(v));
}

MESH_IMPL_FN uint32_t mesh_rt_atom_cas(volatile void *p, uint32_t expected, uint32_t desired) {
    MESH_IMPL_RETURN_ASM(uint32_t, "=r", "atom.relaxed.gpu.cas.b32 %0, [%1], %2, %3;", "l"(p), "r"(expected),
                         "r"(desired));
}

MESH_IMPL_FN void mesh_rt_fault(uint8_t *ctl, uint32_t code) {
    uint32_t first;
    __asm__ volatile("atom.relaxed.gpu.cas.b32 %0, [%1], 0, %2; // mesh:fault"
                     : "=r"(first)
                     : "l"(ctl + MESH_P_FAULT), "r"(code)
                     : "memory");
}

/* The optimiser merges calls of __builtin_trap, which loses their lines. */
MESH_IMPL_FN _Noreturn void mesh_rt_trap(void) {
    MESH_IMPL_ASM("trap;", );
    __builtin_unreachable();
}

MESH_IMPL_FN void mesh_rt_fence_sc(void) { MESH_IMPL_ASM("fence.sc.sys;", ); }
MESH_IMPL_FN void mesh_rt_fence_acq_rel(void) { MESH_IMPL_ASM("fence.acq_rel.sys;", ); }
MESH_IMPL_FN void mesh_rt_nanosleep(uint32_t ns) { MESH_IMPL_ASM("nanosleep.u32 %0;", "r"(ns)); }
MESH_IMPL_FN void mesh_rt_warp_sync(void) { MESH_IMPL_ASM("bar.warp.sync -1;", ); }

/* Not bar.sync, which needs every thread at one instruction: the optimiser may duplicate these. */
MESH_IMPL_FN void mesh_rt_bar_sync(void) { MESH_IMPL_ASM("barrier.sync 0;", ); }
MESH_IMPL_FN void mesh_impl_begin_task(void) { MESH_IMPL_ASM("barrier.sync 15;", ); }
MESH_IMPL_FN void mesh_impl_end_task(void) { mesh_impl_begin_task(); }

MESH_IMPL_FN bool mesh_impl_leads(void) {
    uint32_t thread;
    __asm__ volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
    return thread == 0;
}

MESH_IMPL_FN uint32_t mesh_impl_lane_here(void) {
    uint32_t lane;
    __asm__ volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

MESH_IMPL_FN void mesh_impl_wake_host(void) {}

MESH_IMPL_FN void mesh_impl_idle(const volatile void *sequence, uint32_t seen) {
    (void)sequence;
    (void)seen;
    mesh_rt_nanosleep(MESH_IMPL_POLL_NS);
}

#define MESH_IMPL_SHUFFLE(mode, clamp)                                                                         \
    MESH_IMPL_FN uint32_t mesh_rt_shfl_##mode(uint32_t v, uint32_t b) {                                        \
        MESH_IMPL_RETURN_ASM(uint32_t, "=r", "shfl.sync." #mode ".b32 %0, %1, %2, " #clamp ", -1;", "r"(v), "r"(b)); \
    }
MESH_IMPL_SHUFFLE(idx, 31)
MESH_IMPL_SHUFFLE(bfly, 31)
MESH_IMPL_SHUFFLE(up, 0)
MESH_IMPL_SHUFFLE(down, 31)

MESH_IMPL_FN uint32_t mesh_rt_ballot(bool vote) {
    MESH_IMPL_ASM("", );
    return __nvvm_vote_ballot_sync(0xffffffffu, vote);
}

#include "mesh/rt/atomic_types.h"

#endif
