// What every dialect shares. The arguments of these macros are plain names.
#define FLOAT_MIN(a, b) (a < b || a != a ? a : b)
#define FLOAT_MAX(a, b) (a > b || a != a ? a : b)

// `n / d` for `n` below 2^31, given the multiplier and shift that the host found for `d`.
FUNCTION i32 divide(i32 n, i32 multiplier, i32 shift) {
    return (MULTIPLY_HIGH((u32)n, (u32)multiplier) + (u32)n) >> shift;
}

FUNCTION u64 unsigned_power(u64 base, u64 exponent) {
    u64 power = 1;
    for (; exponent != 0; exponent >>= 1, base *= base)
        if (exponent & 1) power *= base;
    return power;
}

FUNCTION u64 signed_power(i64 base, i64 exponent) {
    if (exponent >= 0) return unsigned_power(base, exponent);
    return base == 1 || base == -1 ? (exponent & 1 ? base : 1) : 0;
}

#define DEFINE_COMPLEX(T, Part)                                               \
    FUNCTION T make_##T(Part re, Part im) {                                   \
        T z = {re, im};                                                       \
        return z;                                                             \
    }                                                                         \
    FUNCTION T multiply_##T(T a, T b) {                                       \
        return make_##T(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); \
    }

DEFINE_COMPLEX(c64, f32)

#if HAS_FLOAT64
DEFINE_COMPLEX(c128, f64)

// CUDA's own overflows beside the largest float64.
FUNCTION f64 hypot_f64(f64 a, f64 b) {
    f64 larger = fmax(fabs(a), fabs(b));
    return fmin(fabs(a), fabs(b)) < larger * 0x1p-27 ? larger : hypot(a, b);
}

// Rounding to an odd float32 first makes the second rounding exact.
FUNCTION f16 f16_from_f64(f64 x) {
    f32 nearest = (f32)x;
    u32 toward_zero = F32_BITS(nearest) - (fabs((f64)nearest) > fabs(x));
    return f16_from_f32(F32_FROM_BITS(toward_zero | ((f64)nearest != x)));
}
#endif
