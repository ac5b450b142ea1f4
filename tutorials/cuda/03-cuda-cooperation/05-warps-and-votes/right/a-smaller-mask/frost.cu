// Sets bit i % 32 of words[i / 32] if day i was below 0 degrees.
__global__ void frost(const int *degrees, unsigned *words, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned present = __ballot_sync(0xffffffff, i < n);
    if (i >= n) return;
    unsigned mild = __ballot_sync(present, degrees[i] >= 0);
    if (i % 32 == 31 || i == n - 1) words[i / 32] = present & ~mild;
}
