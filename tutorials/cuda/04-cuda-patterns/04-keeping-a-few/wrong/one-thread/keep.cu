// Copies the elements above limit to kept, in any order, and counts them.
__global__ void keep_above(const int *data, int *kept, int *count, int n, int limit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    if (i != 0) return;
    int found = 0;
    for (int k = 0; k < n; k++)
        if (data[k] > limit) kept[found++] = data[k];
    *count = found;
}
