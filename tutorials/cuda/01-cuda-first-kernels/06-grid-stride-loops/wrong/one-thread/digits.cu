__device__ int digit_sum(int number) {
    int sum = 0;
    for (; number > 0; number /= 10) sum += number % 10;
    return sum;
}

// Replaces each of n numbers with the sum of its digits. The grid has any size.
__global__ void sum_digits(int *numbers, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    if (first != 0) return;
    for (int i = 0; i < n; i++) numbers[i] = digit_sum(numbers[i]);
}
