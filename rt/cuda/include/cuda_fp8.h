/* Floats of 8 bits, e4m3 and e5m2, alone and packed in twos and fours. They convert, and have no arithmetic. */
#pragma once
#define __CUDA_FP8_H__

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
#define __CUDA_FP8_TYPES_EXIST__

/* It rounds to nearest. Without saturation, what is too large becomes infinite, or a NaN in e4m3, which has no infinity. */
static __CUDA_BOTH __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
    if (x != x) return 0x7f;
    const bool e4m3 = format == __NV_E4M3;
    const int fraction_bits = e4m3 ? 3 : 2, least_exponent = e4m3 ? -6 : -14, largest = e4m3 ? 0x7e : 0x7b;
    const unsigned long long bits = __builtin_bit_cast(unsigned long long, x);
    const int sign = bits >> 63 << 7, exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    if (exponent < least_exponent - fraction_bits - 1) return sign;

    /* The bits are in the order of the sizes, so a fraction that rounds up carries into the exponent. */
    const int doublings = exponent - least_exponent, dropped = 52 - fraction_bits - (doublings < 0 ? doublings : 0);
    const unsigned long long significand = (bits & ((1ull << 52) - 1)) | 1ull << 52;
    const int rounded = (significand + (1ull << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    const int size = rounded + (doublings > 0 ? doublings << fraction_bits : 0);
    return sign | (size <= largest ? size : largest + (saturation == __NV_NOSAT));
}

static __CUDA_BOTH __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
    if ((x & 0x7f) > (format == __NV_E4M3 ? 0x7e : 0x7c)) return __half_raw{0x7fff};
    if (format == __NV_E5M2) return __half_raw{(unsigned short)(x << 8)};
    /* The same fields in a half are smaller by the difference of the biases. */
    return __float2half(256 * __cuda_from_half((x & 0x80) << 8 | (x & 0x7f) << 7));
}

static __CUDA_BOTH __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t format) {
    return __half2_raw{__nv_cvt_fp8_to_halfraw(x & 0xff, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}

#define __CUDA_TO_FP8(name, T, value)                                                                                               \
    static __CUDA_BOTH __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(T x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
        return __nv_cvt_double_to_fp8(value, saturation, format);                                                                   \
    }
#define __CUDA_TO_FP8X2(name, T, Pair)                                                                                                          \
    static __CUDA_BOTH __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(Pair x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
        return __nv_cvt_##name##_to_fp8(T{x.x}, saturation, format) | __nv_cvt_##name##_to_fp8(T{x.y}, saturation, format) << 8;                \
    }
__CUDA_TO_FP8(float, float, x)
__CUDA_TO_FP8(halfraw, __half_raw, __cuda_from_half(x.x))
__CUDA_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __cuda_from_bfloat16(x.x))
__CUDA_TO_FP8X2(double, double, double2)
__CUDA_TO_FP8X2(float, float, float2)
__CUDA_TO_FP8X2(halfraw, __half_raw, __half2_raw)
__CUDA_TO_FP8X2(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw)
#undef __CUDA_TO_FP8X2
#undef __CUDA_TO_FP8

#define __CUDA_FP8_FORMAT __NV_E4M3
#define __CUDA_FP8 __nv_fp8_e4m3
#define __CUDA_FP8X2 __nv_fp8x2_e4m3
#define __CUDA_FP8X4 __nv_fp8x4_e4m3
#include "detail/fp8_types.h"

#define __CUDA_FP8_FORMAT __NV_E5M2
#define __CUDA_FP8 __nv_fp8_e5m2
#define __CUDA_FP8X2 __nv_fp8x2_e5m2
#define __CUDA_FP8X4 __nv_fp8x4_e5m2
#include "detail/fp8_types.h"
#endif
