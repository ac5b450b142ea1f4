#include "kernels.cuh"

// Squares n numbers on the device. The array is in the host's memory.
void square_all(int *numbers, int n) {
    size_t bytes = n * sizeof(int);
    int *d_numbers;
    cudaMalloc(&d_numbers, bytes);
    cudaMemcpy(d_numbers, numbers, bytes, cudaMemcpyHostToDevice);
    square<<<(n + 255) / 256, 256>>>(d_numbers, n);
    cudaMemcpy(numbers, d_numbers, bytes, cudaMemcpyDeviceToHost);
}
