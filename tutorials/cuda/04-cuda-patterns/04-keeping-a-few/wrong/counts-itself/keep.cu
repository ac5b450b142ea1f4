// Copies the elements above limit to kept, in any order, and counts them.
__global__ void keep_above(const int *data, int *kept, int *count, int n, int limit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    bool keep = i < n && data[i] > limit;
    unsigned keepers = __ballot_sync(0xffffffff, keep);
    int first = 0;
    if (lane == 0) first = atomicAdd(count, __popc(keepers));
    first = __shfl_sync(0xffffffff, first, 0);
    if (keep) kept[first + __popc(keepers << (31 - lane))] = data[i];
}
