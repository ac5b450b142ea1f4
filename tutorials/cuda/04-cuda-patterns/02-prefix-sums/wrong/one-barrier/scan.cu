#define THREADS 256

// Scans each block's part of data in place, and stores that part's total.
__global__ void scan_blocks(int *data, int *totals, int n) {
    __shared__ int sums[THREADS];
    int t = threadIdx.x, i = blockIdx.x * THREADS + t;
    sums[t] = i < n ? data[i] : 0;
    __syncthreads();

    for (int back = 1; back < THREADS; back *= 2) {
        if (t >= back) sums[t] += sums[t - back];
        __syncthreads();
    }

    if (i < n) data[i] = sums[t];
    if (t == THREADS - 1) totals[blockIdx.x] = sums[t];
}

// Adds to each element what the blocks before its own come to.
__global__ void add_totals(int *data, const int *totals, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (blockIdx.x > 0 && i < n) data[i] += totals[blockIdx.x - 1];
}
