// Copies the elements above limit to kept, in any order, and counts them.
__global__ void keep_above(const int *data, int *kept, int *count, int n, int limit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    bool keep = i < n && data[i] > limit;
    // TODO: make one atomic addition for the whole warp.
    if (keep) kept[atomicAdd(count, 1)] = data[i];
}
