#pragma once

// Fills a table with the squares of 1 to n. It needs a thread for each.
__global__ void fill(int *table, size_t n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) table[i] = (i + 1) * (i + 1);
}
