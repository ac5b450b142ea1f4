// Flips a picture from left to right. The grid has at least one thread for each pixel.
__global__ void mirror(const unsigned char *in, unsigned char *out,
                       int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    // TODO: do every row, and not just the top one.
    if (x < width) {
        out[x] = in[width - 1 - x];
    }
}
