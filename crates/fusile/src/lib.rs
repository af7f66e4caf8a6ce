//! NumPy's arrays, fused into few kernels, on any GPU or the CPU.
