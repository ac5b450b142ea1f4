// Sets bit i % 32 of words[i / 32] if day i was below 0 degrees.
__global__ void frost(const int *degrees, unsigned *words, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x != 0) return;
    for (int first = i; first < min(n, i + (int)blockDim.x); first += 32) {
        unsigned word = 0;
        for (int k = 0; k < 32 && first + k < n; k++)
            word |= (unsigned)(degrees[first + k] < 0) << k;
        words[first / 32] = word;
    }
}
