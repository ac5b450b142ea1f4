/* The routines that clang calls for * and / of complex numbers, with the special cases of C's Annex G: a number is
 * infinite if either part is, even beside a NaN. _Complex needs no header, so this one declares no name but the library's. */
#ifndef MESH_LIBC_COMPLEX_ARITHMETIC_H
#define MESH_LIBC_COMPLEX_ARITHMETIC_H

#include "mesh/libc/offers.h"

#define MESH_IMPL_COMPLEX_FN static inline __attribute__((always_inline, nodebug, unused))

/* A part's share in the direction of an infinite number: 1 if it is infinite itself, else 0, with its sign. */
MESH_IMPL_COMPLEX_FN double mesh_impl_direction(double part) { return __builtin_copysign(__builtin_isinf(part) ? 1.0 : 0.0, part); }

/* What a part counts for in an infinite product. */
MESH_IMPL_COMPLEX_FN double mesh_impl_factor(double part, double other) {
    if (__builtin_isinf(part) || __builtin_isinf(other)) return mesh_impl_direction(part);
    return __builtin_isnan(part) ? __builtin_copysign(0.0, part) : part;
}

/* (a + bi) * (c + di), where the usual formula may give two NaNs for an infinite product. */
#define MESH_IMPL_MULTIPLY(real, name)                                                                         \
    MESH_IMPL_ROUTINE real _Complex name(real a, real b, real c, real d) {                                     \
        real ac = a * c, bd = b * d, ad = a * d, bc = b * c, re = ac - bd, im = ad + bc;                       \
        int infinite = __builtin_isinf(a) || __builtin_isinf(b) || __builtin_isinf(c) || __builtin_isinf(d) || \
                       __builtin_isinf(ac) || __builtin_isinf(bd) || __builtin_isinf(ad) || __builtin_isinf(bc); \
        if (!infinite || !__builtin_isnan(re) || !__builtin_isnan(im)) return __builtin_complex(re, im);       \
        real p = (real)mesh_impl_factor(a, b), q = (real)mesh_impl_factor(b, a);                               \
        real r = (real)mesh_impl_factor(c, d), s = (real)mesh_impl_factor(d, c);                               \
        return __builtin_complex((real)__builtin_inf() * (p * r - q * s), (real)__builtin_inf() * (p * s + q * r)); \
    }

/* The exponent of the larger part, or the nearest one of which 2^-n is a normal double too. */
MESH_IMPL_COMPLEX_FN int mesh_impl_complex_exponent(double re, double im) {
    int first = (int)(__builtin_bit_cast(unsigned long long, re) >> 52 & 0x7ff);
    int second = (int)(__builtin_bit_cast(unsigned long long, im) >> 52 & 0x7ff);
    int exponent = (first > second ? first : second) - 1023;
    return exponent < -1022 ? -1022 : exponent > 1022 ? 1022 : exponent;
}

MESH_IMPL_COMPLEX_FN double mesh_impl_two_to(int n) { return __builtin_bit_cast(double, (unsigned long long)(n + 1023) << 52); }

/* (a + bi) / (c + di). Both are first scaled to about 1, so that only a quotient that is out of range overflows. */
MESH_IMPL_ROUTINE double _Complex mesh_impl_complex_divide(double a, double b, double c, double d) {
    int above = mesh_impl_complex_exponent(a, b), below = mesh_impl_complex_exponent(c, d), half = (above - below) / 2;
    double p = a * mesh_impl_two_to(-above), q = b * mesh_impl_two_to(-above);
    double r = c * mesh_impl_two_to(-below), s = d * mesh_impl_two_to(-below), norm = r * r + s * s;
    double re = (p * r + q * s) / norm * mesh_impl_two_to(half) * mesh_impl_two_to(above - below - half);
    double im = (q * r - p * s) / norm * mesh_impl_two_to(half) * mesh_impl_two_to(above - below - half);
    if (!__builtin_isnan(re) || !__builtin_isnan(im)) return __builtin_complex(re, im);

    double size = __builtin_inf();
    if (c == 0 && d == 0) return __builtin_complex(__builtin_copysign(size, c) * a, __builtin_copysign(size, c) * b);
    if ((__builtin_isinf(a) || __builtin_isinf(b)) && __builtin_isfinite(c) && __builtin_isfinite(d)) {
        p = mesh_impl_direction(a), q = mesh_impl_direction(b);
        r = c, s = d;
    } else if ((__builtin_isinf(c) || __builtin_isinf(d)) && __builtin_isfinite(a) && __builtin_isfinite(b)) {
        r = mesh_impl_direction(c), s = mesh_impl_direction(d);
        size = 0;
    } else {
        return __builtin_complex(re, im);
    }
    return __builtin_complex(size * (p * r + q * s), size * (q * r - p * s));
}

#if MESH_IMPL_OFFERS(__mulsc3)
MESH_IMPL_MULTIPLY(float, __mulsc3)
#endif

#if MESH_IMPL_OFFERS(__muldc3)
MESH_IMPL_MULTIPLY(double, __muldc3)
#endif

#if MESH_IMPL_OFFERS(__divsc3)
MESH_IMPL_ROUTINE float _Complex __divsc3(float a, float b, float c, float d) { return (float _Complex)mesh_impl_complex_divide(a, b, c, d); }
#endif

#if MESH_IMPL_OFFERS(__divdc3)
MESH_IMPL_ROUTINE double _Complex __divdc3(double a, double b, double c, double d) { return mesh_impl_complex_divide(a, b, c, d); }
#endif

#endif
