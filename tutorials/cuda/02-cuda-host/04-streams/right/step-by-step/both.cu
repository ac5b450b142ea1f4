#include "kernels.cuh"

// Squares two lists of n numbers. d_lists are two allocations of that size.
void square_both(int *lists[2], int *d_lists[2], int n) {
    size_t bytes = n * sizeof(int);
    cudaStream_t s[2];
    for (auto &each : s) cudaStreamCreateWithFlags(&each, cudaStreamNonBlocking);
    for (int k = 0; k < 2; k++)
        cudaMemcpyAsync(d_lists[k], lists[k], bytes, cudaMemcpyDefault, s[k]);
    for (int k = 0; k < 2; k++)
        square<<<n / 64 + 1, 64, 0, s[k]>>>(d_lists[k], n);
    for (int k = 0; k < 2; k++)
        cudaMemcpyAsync(lists[k], d_lists[k], bytes, cudaMemcpyDefault, s[k]);
    for (auto each : s) {
        cudaStreamSynchronize(each);
        cudaStreamDestroy(each);
    }
}
