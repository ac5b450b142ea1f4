#define BINS 64

// Counts each pixel in bin pixel / 4. The host has set the bins to 0.
__global__ void histogram(const unsigned char *pixels, int *bins, int n) {
    int t = threadIdx.x;
    int first = blockIdx.x * blockDim.x + t, stride = gridDim.x * blockDim.x;
    for (int i = 0; first == 0 && i < n; i++) bins[pixels[i] / 4]++;
}
