#define BINS 64

// Counts each pixel in bin pixel / 4. The host has set the bins to 0.
__global__ void histogram(const unsigned char *pixels, int *bins, int n) {
    int t = threadIdx.x;
    int first = blockIdx.x * blockDim.x + t, stride = gridDim.x * blockDim.x;
    // TODO: count into this block's own bins first.
    for (int i = first; i < n; i += stride) atomicAdd(&bins[pixels[i] / 4], 1);
}
