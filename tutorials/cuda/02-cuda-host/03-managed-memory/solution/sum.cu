#include "kernels.cuh"

// Adds up the squares of n numbers in a row, from first on.
long sum_of_squares(int first, int n) {
    int *numbers;
    cudaMallocManaged(&numbers, n * sizeof(int));
    for (int i = 0; i < n; i++) numbers[i] = first + i;

    square<<<(n + 255) / 256, 256>>>(numbers, n);
    cudaDeviceSynchronize();

    long sum = 0;
    for (int i = 0; i < n; i++) sum += numbers[i];
    cudaFree(numbers);
    return sum;
}
