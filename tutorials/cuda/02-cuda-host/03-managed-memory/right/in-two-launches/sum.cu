#include "kernels.cuh"

// Adds up the squares of n numbers in a row, from first on.
long sum_of_squares(int first, int n) {
    int *numbers;
    cudaMallocManaged(&numbers, n * sizeof(int));
    for (int i = 0; i < n; i++) numbers[i] = first + i;

    int front = (n + 1) / 2;
    square<<<front / 64 + 1, 64>>>(numbers, front);
    square<<<front / 64 + 1, 64>>>(numbers + front, n - front);
    if (cudaDeviceSynchronize() != cudaSuccess) abort();

    long sum = 0;
    for (int i = 0; i < n; i++) sum += numbers[i];
    cudaFree(numbers);
    return sum;
}
