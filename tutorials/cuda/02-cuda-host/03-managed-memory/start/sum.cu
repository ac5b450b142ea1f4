#include "kernels.cuh"

// Adds up the squares of n numbers in a row, from first on.
long sum_of_squares(int first, int n) {
    // TODO: use one array that both sides can reach.
    size_t bytes = n * sizeof(int);
    int *numbers = (int *)malloc(bytes);
    int *d_numbers;
    cudaMalloc(&d_numbers, bytes);
    for (int i = 0; i < n; i++) numbers[i] = first + i;

    cudaMemcpy(d_numbers, numbers, bytes, cudaMemcpyHostToDevice);
    square<<<(n + 255) / 256, 256>>>(d_numbers, n);
    cudaMemcpy(numbers, d_numbers, bytes, cudaMemcpyDeviceToHost);

    long sum = 0;
    for (int i = 0; i < n; i++) sum += numbers[i];
    cudaFree(d_numbers);
    free(numbers);
    return sum;
}
