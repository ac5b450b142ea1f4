#include "kernels.cuh"

// Sets *last to the square of n, by way of a table. Returns the first error, if any.
cudaError_t last_square(size_t n, int threads, int *last) {
    int *d_table;
    cudaError_t error = cudaMalloc(&d_table, n * sizeof(int));
    if (error != cudaSuccess) return error;

    fill<<<(n + threads - 1) / threads, threads>>>(d_table, n);
    // TODO: notice if the launch or the copy fails.
    cudaMemcpy(last, d_table + n - 1, sizeof(int), cudaMemcpyDeviceToHost);

    cudaFree(d_table);
    return cudaSuccess;
}
