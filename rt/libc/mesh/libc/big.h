/* Whole numbers that are large enough to convert any double to or from decimal exactly.
 * Printing counts in limbs of nine decimal digits, and parsing in limbs of 32 bits. */
#ifndef MESH_LIBC_BIG_H
#define MESH_LIBC_BIG_H

#include "mesh/rt/inline.h"

#define MESH_IMPL_DECIMAL_LIMB 1000000000u
#define MESH_IMPL_BINARY_LIMB (1ull << 32)

/* The least significant limb comes first, and the last is never 0. The longest double has 767 digits, in 86 limbs. */
typedef struct {
    int len;
    uint32_t limbs[88];
} mesh_impl_big;

/* big = big * factor + carry */
MESH_IMPL_FN void mesh_impl_big_multiply(mesh_impl_big *big, uint64_t radix, uint32_t factor, uint64_t carry) {
    for (int i = 0; i < big->len || carry != 0; i++) {
        if (i == big->len) big->limbs[big->len++] = 0;
        carry += (uint64_t)big->limbs[i] * factor;
        big->limbs[i] = (uint32_t)(carry % radix);
        carry /= radix;
    }
}

/* The largest power of `base` below 2^31 whose exponent is at most *exponent, from which that is taken. */
MESH_IMPL_FN uint32_t mesh_impl_take_power(uint32_t base, int *exponent) {
    uint32_t power = 1;
    for (; *exponent > 0 && (uint64_t)power * base <= INT32_MAX; --*exponent) power *= base;
    return power;
}

MESH_IMPL_FN void mesh_impl_big_scale(mesh_impl_big *big, uint64_t radix, uint32_t base, int exponent) {
    while (exponent > 0) mesh_impl_big_multiply(big, radix, mesh_impl_take_power(base, &exponent), 0);
}

/* Whether any of the first `count` limbs is not 0. */
MESH_IMPL_FN bool mesh_impl_big_any(const mesh_impl_big *big, int64_t count) {
    for (int i = 0; i < count && i < big->len; i++) {
        if (big->limbs[i] != 0) return true;
    }
    return false;
}

#endif
