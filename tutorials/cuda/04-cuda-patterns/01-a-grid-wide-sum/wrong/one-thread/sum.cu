#include "warp.cuh"

// Adds n numbers to *total, with a grid of any size.
__global__ void sum_all(const int *data, int *total, int n) {
    int t = threadIdx.x;
    if (t != 0 || blockIdx.x != 0) return;
    int sum = 0;
    for (int i = 0; i < n; i++) sum += data[i];
    *total = sum;
}
