// Calls your function with the numbers that host.star sends, and prints the results.
#include "kernels.cuh"
#include "lengths.cu"

static void read_numbers(int *numbers, int n) {
    for (int i = 0; i < n; i++) scanf("%d", &numbers[i]);
}

static void print_result(const int *numbers, int n) {
    printf("result:");
    for (int i = 0; i < n; i++) printf(" %d", numbers[i]);
    printf("\n");
}

int main() {
    int n, *d_x, *d_y;
    scanf("%d", &n);
    size_t bytes = n * sizeof(int);
    int *numbers = (int *)malloc(bytes);
    cudaMalloc(&d_x, bytes);
    cudaMalloc(&d_y, bytes);
    read_numbers(numbers, n);
    cudaMemcpy(d_x, numbers, bytes, cudaMemcpyHostToDevice);
    read_numbers(numbers, n);
    cudaMemcpy(d_y, numbers, bytes, cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();

    // With this flag, not even the default stream waits for them.
    cudaStream_t first, second;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    squared_lengths(d_x, d_y, n, first, second);
    cudaDeviceSynchronize();

    cudaMemcpy(numbers, d_x, bytes, cudaMemcpyDeviceToHost);
    print_result(numbers, n);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
    cudaFree(d_x);
    cudaFree(d_y);
    free(numbers);
}
