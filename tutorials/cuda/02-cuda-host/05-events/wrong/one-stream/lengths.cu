#include "kernels.cuh"

// Queues work that sets x to x * x + y * y. The caller waits for it.
void squared_lengths(int *d_x, int *d_y, int n,
                     cudaStream_t first, cudaStream_t second) {
    int blocks = (n + 255) / 256;
    square<<<blocks, 256, 0, first>>>(d_x, n);
    square<<<blocks, 256, 0, first>>>(d_y, n);
    add<<<blocks, 256, 0, first>>>(d_x, d_y, n);
}
