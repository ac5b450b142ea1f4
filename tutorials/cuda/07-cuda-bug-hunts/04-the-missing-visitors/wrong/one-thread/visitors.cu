// The host launches this first, with one thread.
__global__ void begin_day(int *total) {
    // There is nothing to prepare.
}

// Sets *total to the number of visitors at all n gates.
__global__ void count_visitors(const int *gates, int *total, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i != 0) return;
    int sum = 0;
    for (int k = 0; k < n; k++) sum += gates[k];
    *total = sum;
}
