#pragma once

// Squares n numbers in place. It needs a thread for each.
__global__ void square(int *numbers, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) numbers[i] *= numbers[i];
}
