// The host launches this first, with one thread.
__global__ void begin_day(int *total) {
    total[threadIdx.x] = 0;
}

// Sets *total to the number of visitors at all n gates.
__global__ void count_visitors(const int *gates, int *total, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int sum = __reduce_add_sync(0xffffffff, i < n ? gates[i] : 0);
    if (i % 32 == 0) atomicAdd(total, sum);
}
