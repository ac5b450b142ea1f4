/** # `<complex.h>`
 * `*` and `/` of complex numbers need no header. They follow C's Annex G: a number is infinite if either part is, even beside
 * a NaN, and a quotient overflows only if it is out of range. Division and the functions from `cabs` on compute in doubles,
 * which are slow on most GPUs. */
#ifndef MESH_LIBC_COMPLEX_H
#define MESH_LIBC_COMPLEX_H

#include <math.h>

#include "mesh/libc/complex_arithmetic.h"

/** The type's name and the imaginary unit. */
#define complex _Complex /* as in float complex */
#define _Complex_I (__builtin_complex(0.0f,1.0f)) /* the square root of -1 */
#define I _Complex_I /* the same */

/** A number with exactly these parts. `x + y * I` would spoil an infinite `y`, or the sign of a zero.
 * Callers: any thread. */
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))

/** The real part, the imaginary part, and the number with its imaginary part negated.
 * Callers: any thread. */
MESH_IMPL_FN double creal(double complex z) { return __real__ z; }
MESH_IMPL_FN float crealf(float complex z) { return __real__ z; }
MESH_IMPL_FN double cimag(double complex z) { return __imag__ z; }
MESH_IMPL_FN float cimagf(float complex z) { return __imag__ z; }
MESH_IMPL_FN double complex conj(double complex z) { return CMPLX(creal(z), -cimag(z)); }
MESH_IMPL_FN float complex conjf(float complex z) { return CMPLXF(crealf(z), -cimagf(z)); }

/** The distance from 0, and the angle from -π to π.
 * Callers: any thread. */
MESH_IMPL_FN double cabs(double complex z) { return hypot(creal(z), cimag(z)); }
MESH_IMPL_FN float cabsf(float complex z) { return (float)cabs(z); }
MESH_IMPL_FN double carg(double complex z) { return atan2(cimag(z), creal(z)); }
MESH_IMPL_FN float cargf(float complex z) { return (float)carg(z); }

/** `z`, or the one point at infinity if it is infinite.
 * Callers: any thread. */
MESH_IMPL_FN double complex cproj(double complex z) {
    return isinf(creal(z)) || isinf(cimag(z)) ? CMPLX(INFINITY, __builtin_copysign(0, cimag(z))) : z;
}
MESH_IMPL_FN float complex cprojf(float complex z) { return (float complex)cproj(z); }

MESH_IMPL_ROUTINE double complex mesh_impl_cexp(double x, double y) {
    if (y == 0) return CMPLX(exp(x), y);
    if (isinf(x) && !isfinite(y)) return x < 0 ? CMPLX(0, 0) : CMPLX(x, NAN);
    /* In two halves, since e^x can overflow where the parts do not. */
    double half = exp(x / 2);
    return CMPLX(half * cos(y) * half, half * sin(y) * half);
}

/* A power of 4 by which the parts can be multiplied, so that their hypot is neither infinite nor subnormal. */
MESH_IMPL_FN double mesh_impl_complex_scale(double x, double y) {
    if (fabs(x) > 0x1p1020 || fabs(y) > 0x1p1020) return 0x1p-4;
    return fabs(x) < 0x1p-960 && fabs(y) < 0x1p-960 ? 0x1p108 : 1;
}

MESH_IMPL_ROUTINE double complex mesh_impl_clog(double x, double y) {
    double scale = mesh_impl_complex_scale(x, y), size = hypot(x * scale, y * scale);
    /* Near the unit circle, the logarithm of a rounded size would lose its digits. */
    double large = fabs(x) > fabs(y) ? x : y, small = fabs(x) > fabs(y) ? y : x;
    bool near = size > 0.75 && size < 1.25;
    return CMPLX(near ? log1p((large - 1) * (large + 1) + small * small) / 2 : log(size) - log(scale), atan2(y, x));
}

MESH_IMPL_ROUTINE double complex mesh_impl_csqrt(double x, double y) {
    if (isinf(y)) return CMPLX(INFINITY, y);
    if (x == 0 && y == 0) return CMPLX(0, y);
    double scale = mesh_impl_complex_scale(x, y);
    double large = sqrt((fabs(x * scale) + hypot(x * scale, y * scale)) / 2) / sqrt(scale), small = fabs(y) / (2 * large);
    return x < 0 ? CMPLX(small, __builtin_copysign(large, y)) : CMPLX(large, __builtin_copysign(small, y));
}

/** e to the power of `z`, the natural logarithm, and the square root. The last two jump across the negative real axis,
 * where the sign of a zero picks the side.
 * Callers: any thread.
 * Result: within a few ulp of the larger part. */
MESH_IMPL_FN double complex cexp(double complex z) { return mesh_impl_cexp(creal(z), cimag(z)); }
MESH_IMPL_FN float complex cexpf(float complex z) { return (float complex)cexp(z); }
MESH_IMPL_FN double complex clog(double complex z) { return mesh_impl_clog(creal(z), cimag(z)); }
MESH_IMPL_FN float complex clogf(float complex z) { return (float complex)clog(z); }
MESH_IMPL_FN double complex csqrt(double complex z) { return mesh_impl_csqrt(creal(z), cimag(z)); }
MESH_IMPL_FN float complex csqrtf(float complex z) { return (float complex)csqrt(z); }

/** `z` to the power of `w`.
 * Callers: any thread.
 * Result: `cexp(w * clog(z))`, or 1 if `w` is 0. */
MESH_IMPL_FN double complex cpow(double complex z, double complex w) { return w == 0 ? 1 : cexp(w * clog(z)); }
MESH_IMPL_FN float complex cpowf(float complex z, float complex w) { return (float complex)cpow(z, w); }

#endif
