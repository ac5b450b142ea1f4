// The host launches this first, with one thread.
__global__ void begin_day(int *total) {
    *total = 0;
}

// Sets *total to the number of visitors at all n gates.
__global__ void count_visitors(const int *gates, int *total, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(total, gates[i]);
}
