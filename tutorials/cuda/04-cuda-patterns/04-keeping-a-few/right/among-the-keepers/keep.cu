// Copies the elements above limit to kept, in any order, and counts them.
__global__ void keep_above(const int *data, int *kept, int *count, int n, int limit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    bool keep = i < n && data[i] > limit;
    unsigned keepers = __ballot_sync(0xffffffff, keep);
    if (!keep) return;
    int leader = __ffs(keepers) - 1, first = 0;
    if (lane == leader) first = atomicAdd(count, __popc(keepers));
    kept[__shfl_sync(keepers, first, leader) + __popc(keepers >> lane) - 1] = data[i];
}
