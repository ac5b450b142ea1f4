#define MOST 256

// Sorts each block's numbers. They are a power of 2, and each has a thread.
__global__ void sort(int *data) {
    __shared__ int keys[MOST];
    int t = threadIdx.x, n = blockDim.x;
    keys[t] = data[blockIdx.x * n + t];
    __syncthreads();

    for (int size = 2; size <= n; size *= 2) {
        for (int apart = size / 2; apart > 0; apart /= 2) {
            int partner = t ^ apart;
            bool up = (t & size) == 0;
            if (t != partner) {
                int a = keys[t], b = keys[partner];
                if ((a > b) == up) keys[t] = b, keys[partner] = a;
            }
            __syncthreads();
        }
    }
    data[blockIdx.x * n + t] = keys[t];
}
