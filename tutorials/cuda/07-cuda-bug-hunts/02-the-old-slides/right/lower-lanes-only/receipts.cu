#define THREADS 128

// Adds up at most THREADS amounts, in one block.
__global__ void add_up(const int *amounts, int *total, int n) {
    int t = threadIdx.x;
    __shared__ volatile int sums[THREADS];
    sums[t] = t < n ? amounts[t] : 0;
    __syncthreads();
    for (int apart = THREADS / 2; apart > 32; apart /= 2) {
        if (t < apart) sums[t] += sums[t + apart];
        __syncthreads();
    }

    if (t >= 32) return;
    for (int apart = 32; apart > 0; apart /= 2) {
        if (t < apart) sums[t] += sums[t + apart];
        __syncwarp();
    }
    if (t == 0) *total = sums[0];
}
