#include "warp.cuh"

// Gives every thread the sum of the whole block's values.
__device__ int block_sum(int value) {
    __shared__ int parts[32];
    value = warp_sum(value);
    if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
    __syncthreads();
    int sum = 0;
    for (int warp = 0; warp < blockDim.x / 32; warp++) sum += parts[warp];
    __syncthreads();
    return sum;
}

// Finds how far each crate is from the balance point. A thread has one crate.
__global__ void balance(const int *masses, const int *places, int *offsets) {
    int t = threadIdx.x, mass = masses[t];
    int weight = block_sum(mass);
    int moment = block_sum(mass * places[t]);
    offsets[t] = places[t] - moment / weight;
}
