// Sets bit i % 32 of words[i / 32] if day i was below 0 degrees.
__global__ void frost(const int *degrees, unsigned *words, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // TODO: make this warp's word, and store it.
}
