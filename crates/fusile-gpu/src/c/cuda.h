// The CUDA dialect.
#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL __shared__
#define IN_LOCAL
#define LONG long long
#define ALIGNED(bytes) __align__(bytes)
#define ALIGNMENT_OF(type) alignof(type)
#define STATIC_ASSERT(condition) static_assert(condition, #condition)
#define THREAD threadIdx.x
#define GROUP blockIdx.x
#define BARRIER() __syncthreads()
#define LOCAL_INCREMENT(counter) atomicAdd(counter, 1)
#define MULTIPLY_HIGH(a, b) __umulhi(a, b)
#define F32_BITS(x) __float_as_uint(x)
#define F32_FROM_BITS(x) __uint_as_float(x)
#define F64_BITS(x) __double_as_longlong(x)
#define F64_FROM_BITS(x) __longlong_as_double(x)
#define SINCOS_f32(x, sine, cosine) sincosf(x, &sine, &cosine)
#define SINCOS_f64(x, sine, cosine) sincos(x, &sine, &cosine)

FUNCTION float f32_from_f16(unsigned short x) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x));
    return wide;
}

FUNCTION unsigned short f16_from_f32(float x) {
    unsigned short narrow;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow) : "f"(x));
    return narrow;
}

// For `Capabilities::shuffles`: the value of the thread whose number differs in `bit`.
template <class T> FUNCTION T shuffle_xor(T value, int bit) {
    union { T value; unsigned words[(sizeof(T) + 3) / 4]; } parts = {value};
#pragma unroll
    for (int i = 0; i < (sizeof(T) + 3) / 4; i++)
        parts.words[i] = __shfl_xor_sync(~0u, parts.words[i], bit);
    return parts.value;
}

// For `Capabilities::hand_off`: whether this group is the last of `groups` to get here. If so it
// sees what the others wrote, and the counter is zero again.
FUNCTION bool arrives_last(unsigned *counter, unsigned groups) {
    bool last = false;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicInc(counter, groups - 1) == groups - 1;
        __threadfence();
    }
    return __syncthreads_or(last);
}
