/* The three types of one format of 8-bit float, which cuda_fp8.h names. Their constructors saturate. */

#define __CUDA_FP8_FROM(name, T, unused) \
    explicit __CUDA_BOTH __CUDA_FP8(T x) : __x(__nv_cvt_double_to_fp8((double)x, __NV_SATFINITE, __CUDA_FP8_FORMAT)) {}
#define __CUDA_FP8_TO(name, T, unused) \
    explicit __CUDA_BOTH operator T() const { return __cuda_clamp_half<T>(float(*this)); }

struct __CUDA_FP8 {
    __nv_fp8_storage_t __x;

    __CUDA_FP8() = default;
#ifndef __CUDA_NO_FP8_CONVERSIONS__
    __CUDA_FP8_FROM(, float, )
    __CUDA_FP8_FROM(, double, )
    __CUDA_FP8_FROM(, long, )
    __CUDA_FP8_FROM(, unsigned long, )
    __CUDA_EACH_HALF_INTEGER(__CUDA_FP8_FROM, )
    explicit __CUDA_BOTH __CUDA_FP8(__half h) : __CUDA_FP8(__half2float(h)) {}
    explicit __CUDA_BOTH __CUDA_FP8(__nv_bfloat16 h) : __CUDA_FP8(__bfloat162float(h)) {}

#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
    explicit __CUDA_BOTH operator __half() const { return __nv_cvt_fp8_to_halfraw(__x, __CUDA_FP8_FORMAT); }
    explicit __CUDA_BOTH operator float() const { return __half2float(operator __half()); }
    explicit __CUDA_BOTH operator double() const { return float(*this); }
    explicit __CUDA_BOTH operator __nv_bfloat16() const { return __float2bfloat16(float(*this)); }
    explicit __CUDA_BOTH operator bool() const { return (__x & 0x7f) != 0; }
    __CUDA_FP8_TO(, char, )
    __CUDA_FP8_TO(, signed char, )
    __CUDA_FP8_TO(, unsigned char, )
    __CUDA_FP8_TO(, long, )
    __CUDA_FP8_TO(, unsigned long, )
    __CUDA_EACH_HALF_INTEGER(__CUDA_FP8_TO, )
#endif
#endif
};

struct __CUDA_FP8X2 {
    __nv_fp8x2_storage_t __x;

    __CUDA_FP8X2() = default;
#ifndef __CUDA_NO_FP8_CONVERSIONS__
    explicit __CUDA_BOTH __CUDA_FP8X2(double2 a) : __x(__nv_cvt_double2_to_fp8x2(a, __NV_SATFINITE, __CUDA_FP8_FORMAT)) {}
    explicit __CUDA_BOTH __CUDA_FP8X2(float2 a) : __CUDA_FP8X2(make_double2(a.x, a.y)) {}
    explicit __CUDA_BOTH __CUDA_FP8X2(__half2 a) : __CUDA_FP8X2(__half22float2(a)) {}
    explicit __CUDA_BOTH __CUDA_FP8X2(__nv_bfloat162 a) : __CUDA_FP8X2(__bfloat1622float2(a)) {}

#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
    explicit __CUDA_BOTH operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, __CUDA_FP8_FORMAT); }
    explicit __CUDA_BOTH operator float2() const { return __half22float2(operator __half2()); }
#endif
#endif
};

struct __CUDA_FP8X4 {
    __nv_fp8x4_storage_t __x;

    __CUDA_FP8X4() = default;
#ifndef __CUDA_NO_FP8_CONVERSIONS__
#define __CUDA_FP8_JOIN(low, high) __x(__CUDA_FP8X2(low).__x | (unsigned)__CUDA_FP8X2(high).__x << 16)
    explicit __CUDA_BOTH __CUDA_FP8X4(double4 a) : __CUDA_FP8_JOIN(make_double2(a.x, a.y), make_double2(a.z, a.w)) {}
    explicit __CUDA_BOTH __CUDA_FP8X4(float4 a) : __CUDA_FP8_JOIN(make_float2(a.x, a.y), make_float2(a.z, a.w)) {}
    explicit __CUDA_BOTH __CUDA_FP8X4(__half2 low, __half2 high) : __CUDA_FP8_JOIN(low, high) {}
    explicit __CUDA_BOTH __CUDA_FP8X4(__nv_bfloat162 low, __nv_bfloat162 high) : __CUDA_FP8_JOIN(low, high) {}
#undef __CUDA_FP8_JOIN

#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
    explicit __CUDA_BOTH operator float4() const {
        float2 low = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x & 0xffff, __CUDA_FP8_FORMAT));
        float2 high = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x >> 16, __CUDA_FP8_FORMAT));
        return make_float4(low.x, low.y, high.x, high.y);
    }
#endif
#endif
};

#undef __CUDA_FP8_TO
#undef __CUDA_FP8_FROM
#undef __CUDA_FP8X4
#undef __CUDA_FP8X2
#undef __CUDA_FP8
#undef __CUDA_FP8_FORMAT
