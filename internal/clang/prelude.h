/* Read before every program. */
#pragma clang system_header

/* Checking here saves launching clang a second time to ask for its version. */
#if __clang_major__ < 19
#error this clang is too old
#endif

#ifdef MESH_IMPL_COMPLEX
#include <mesh/libc/complex_arithmetic.h>
#endif

/* For nvptx64, clang silently drops the memory order of most read-modify-write atomics,
 * so asking for one draws a warning. */
static inline __attribute__((always_inline, nodebug, unused)) void __mesh_order(int order)
    __attribute__((diagnose_if(order != __ATOMIC_RELAXED, "memory order dropped", "warning"))) {}

#define __MESH_ORDERED(order, call) (__mesh_order(__builtin_constant_p(order) ? (order) : __ATOMIC_RELAXED), call)

#define __c11_atomic_exchange(p, v, o) __MESH_ORDERED(o, __c11_atomic_exchange(p, v, o))
#define __c11_atomic_fetch_add(p, v, o) __MESH_ORDERED(o, __c11_atomic_fetch_add(p, v, o))
#define __c11_atomic_fetch_sub(p, v, o) __MESH_ORDERED(o, __c11_atomic_fetch_sub(p, v, o))
#define __c11_atomic_fetch_and(p, v, o) __MESH_ORDERED(o, __c11_atomic_fetch_and(p, v, o))
#define __c11_atomic_fetch_or(p, v, o) __MESH_ORDERED(o, __c11_atomic_fetch_or(p, v, o))
#define __c11_atomic_fetch_xor(p, v, o) __MESH_ORDERED(o, __c11_atomic_fetch_xor(p, v, o))
#define __c11_atomic_fetch_nand(p, v, o) __MESH_ORDERED(o, __c11_atomic_fetch_nand(p, v, o))
#define __c11_atomic_fetch_min(p, v, o) __MESH_ORDERED(o, __c11_atomic_fetch_min(p, v, o))
#define __c11_atomic_fetch_max(p, v, o) __MESH_ORDERED(o, __c11_atomic_fetch_max(p, v, o))
#define __atomic_exchange_n(p, v, o) __MESH_ORDERED(o, __atomic_exchange_n(p, v, o))
#define __atomic_fetch_add(p, v, o) __MESH_ORDERED(o, __atomic_fetch_add(p, v, o))
#define __atomic_fetch_sub(p, v, o) __MESH_ORDERED(o, __atomic_fetch_sub(p, v, o))
#define __atomic_fetch_and(p, v, o) __MESH_ORDERED(o, __atomic_fetch_and(p, v, o))
#define __atomic_fetch_or(p, v, o) __MESH_ORDERED(o, __atomic_fetch_or(p, v, o))
#define __atomic_fetch_xor(p, v, o) __MESH_ORDERED(o, __atomic_fetch_xor(p, v, o))
#define __atomic_fetch_nand(p, v, o) __MESH_ORDERED(o, __atomic_fetch_nand(p, v, o))
#define __atomic_fetch_min(p, v, o) __MESH_ORDERED(o, __atomic_fetch_min(p, v, o))
#define __atomic_fetch_max(p, v, o) __MESH_ORDERED(o, __atomic_fetch_max(p, v, o))
#define __atomic_add_fetch(p, v, o) __MESH_ORDERED(o, __atomic_add_fetch(p, v, o))
#define __atomic_sub_fetch(p, v, o) __MESH_ORDERED(o, __atomic_sub_fetch(p, v, o))
#define __atomic_and_fetch(p, v, o) __MESH_ORDERED(o, __atomic_and_fetch(p, v, o))
#define __atomic_or_fetch(p, v, o) __MESH_ORDERED(o, __atomic_or_fetch(p, v, o))
#define __atomic_xor_fetch(p, v, o) __MESH_ORDERED(o, __atomic_xor_fetch(p, v, o))
#define __atomic_nand_fetch(p, v, o) __MESH_ORDERED(o, __atomic_nand_fetch(p, v, o))
#define __atomic_min_fetch(p, v, o) __MESH_ORDERED(o, __atomic_min_fetch(p, v, o))
#define __atomic_max_fetch(p, v, o) __MESH_ORDERED(o, __atomic_max_fetch(p, v, o))
#define __atomic_exchange(p, v, old, o) __MESH_ORDERED(o, __atomic_exchange(p, v, old, o))

#if __clang_major__ < 22
#define __c11_atomic_compare_exchange_strong(p, e, v, o, f) \
    __MESH_ORDERED(o, __c11_atomic_compare_exchange_strong(p, e, v, o, f))
#define __c11_atomic_compare_exchange_weak(p, e, v, o, f) \
    __MESH_ORDERED(o, __c11_atomic_compare_exchange_weak(p, e, v, o, f))
#define __atomic_compare_exchange(p, e, v, w, o, f) __MESH_ORDERED(o, __atomic_compare_exchange(p, e, v, w, o, f))
#define __atomic_compare_exchange_n(p, e, v, w, o, f) __MESH_ORDERED(o, __atomic_compare_exchange_n(p, e, v, w, o, f))
#endif
