// For `Capabilities::bare_roots`, in any dialect on NVIDIA's GPUs.
// Both are correctly rounded for magnitudes from 2^-100 to 2^100.
FUNCTION float bare_sqrt(float x) {
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    float root = x * inverse;
    return fma(fma(-root, root, x), 0.5f * inverse, root);
}

FUNCTION float bare_recip(float x) {
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    return fma(inverse, fma(-x, inverse, 1.0f), inverse);
}
