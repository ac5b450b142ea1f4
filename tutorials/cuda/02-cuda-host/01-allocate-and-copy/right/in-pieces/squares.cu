#include "kernels.cuh"

// Squares n numbers on the device. The array is in the host's memory.
void square_all(int *numbers, int n) {
    int *piece;
    cudaMalloc((void **)&piece, 512 * sizeof *piece);
    for (int done = 0; done < n; done += 512) {
        int count = min(512, n - done);
        printf("%d at %d;", count, done);
        cudaMemcpy(piece, numbers + done, count * sizeof *piece, cudaMemcpyDefault);
        square<<<4, 128>>>(piece, count);
        cudaMemcpy(numbers + done, piece, count * sizeof *piece, cudaMemcpyDefault);
    }
    cudaFree(piece);
}
