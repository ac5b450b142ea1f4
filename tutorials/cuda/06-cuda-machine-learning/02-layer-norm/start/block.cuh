// The whole block must call these, and every thread gets the answer.

template <typename Combine>
__device__ inline float block_reduce(float value, Combine combine) {
    __shared__ float parts[32];
    for (int apart = 16; apart > 0; apart /= 2) {
        value = combine(value, __shfl_xor_sync(0xffffffff, value, apart));
    }
    if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
    __syncthreads();
    value = parts[0];
    for (int warp = 1; warp < blockDim.x / 32; warp++) {
        value = combine(value, parts[warp]);
    }
    // The next call must not write parts while this one still reads it.
    __syncthreads();
    return value;
}

__device__ inline float block_sum(float value) {
    return block_reduce(value, [](float a, float b) { return a + b; });
}

__device__ inline float block_max(float value) {
    return block_reduce(value, [](float a, float b) { return fmaxf(a, b); });
}
