#define THREADS 32
#define RADIUS 3

__device__ int at(const int *data, int n, int i) {
    return i >= 0 && i < n ? data[i] : 0;
}

// Sets out[i] to the sum of data[i - RADIUS] to data[i + RADIUS].
__global__ void window_sums(const int *data, int *out, int n) {
    int t = threadIdx.x;
    int first = blockIdx.x * THREADS, i = first + t;
    __shared__ int tile[THREADS + 2 * RADIUS];
    tile[t + RADIUS] = at(data, n, i);
    if (t < RADIUS) {
        tile[t] = at(data, n, i - RADIUS);
        tile[t + RADIUS + THREADS] = at(data, n, i + THREADS);
    }
    __syncthreads();
    if (i >= n) return;
    int sum = 0;
    for (int d = 0; d <= 2 * RADIUS; d++) sum += tile[t + d];
    out[i] = sum;
}
