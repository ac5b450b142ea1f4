#define BINS 64

// Counts each pixel in bin pixel / 4. The host has set the bins to 0.
__global__ void histogram(const unsigned char *pixels, int *bins, int n) {
    int t = threadIdx.x;
    int first = blockIdx.x * blockDim.x + t, stride = gridDim.x * blockDim.x;
    __shared__ int own[BINS];
    for (int b = t; b < BINS; b += blockDim.x) own[b] = 0;
    __syncthreads();
    for (int i = first; i < n; i += stride) own[pixels[i] / 4]++;
    __syncthreads();
    for (int b = t; b < BINS; b += blockDim.x) atomicAdd(&bins[b], own[b]);
}
