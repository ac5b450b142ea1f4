// Sets bit i % 32 of words[i / 32] if day i was below 0 degrees.
__global__ void frost(const int *degrees, unsigned *words, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned word = __ballot_sync(0xffffffff, i < n && degrees[i] < 0);
    if (i < n) words[i / 32] = word;
}
