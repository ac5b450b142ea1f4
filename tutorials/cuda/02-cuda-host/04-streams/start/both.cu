#include "kernels.cuh"

// Squares two lists of n numbers. d_lists are two allocations of that size.
void square_both(int *lists[2], int *d_lists[2], int n) {
    size_t bytes = n * sizeof(int);
    // TODO: give each list a stream of its own.
    for (int k = 0; k < 2; k++) {
        cudaMemcpy(d_lists[k], lists[k], bytes, cudaMemcpyHostToDevice);
        square<<<(n + 255) / 256, 256>>>(d_lists[k], n);
        cudaMemcpy(lists[k], d_lists[k], bytes, cudaMemcpyDeviceToHost);
    }
}
