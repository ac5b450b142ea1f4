#include "kernels.cuh"

// Squares two lists of n numbers. d_lists are two allocations of that size.
void square_both(int *lists[2], int *d_lists[2], int n) {
    size_t bytes = n * sizeof(int);
    cudaStream_t streams[2];
    for (int k = 0; k < 2; k++) cudaStreamCreate(&streams[k]);

    for (int k = 0; k < 2; k++) {
        cudaMemcpyAsync(d_lists[k], lists[k], bytes, cudaMemcpyHostToDevice,
                        streams[k]);
        square<<<(n + 255) / 256, 256, 0, streams[k]>>>(d_lists[k], n);
        cudaMemcpyAsync(lists[k], d_lists[k], bytes, cudaMemcpyDeviceToHost,
                        streams[k]);
    }

    cudaDeviceSynchronize();
    for (int k = 0; k < 2; k++) cudaStreamDestroy(streams[k]);
}
