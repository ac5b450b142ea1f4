// Copies the elements above limit to kept, in any order, and counts them.
__global__ void keep_above(const int *data, int *kept, int *count, int n, int limit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    bool keep = i < n && data[i] > limit;
    unsigned keepers = __ballot_sync(0xffffffff, keep);
    int first = 0;
    if (lane == 0) first = atomicAdd(count, __popc(keepers));
    if (keep) kept[first + __popc(keepers & ((1u << lane) - 1))] = data[i];
}
