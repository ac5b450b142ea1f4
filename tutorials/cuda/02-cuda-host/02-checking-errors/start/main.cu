// Calls your function with the numbers that host.star sends, and prints the results.
#include "kernels.cuh"
#include "last.cu"

int main() {
    size_t n;
    int threads;
    while (scanf("%zu %d", &n, &threads) == 2) {
        int last = 0;
        cudaError_t error = last_square(n, threads, &last);
        if (error == cudaSuccess) printf("result:success, with %d\n", last);
        else printf("result:%s\n", cudaGetErrorName(error));
        cudaGetLastError();  // Each call starts with no error.
    }
}
