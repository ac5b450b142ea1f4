// Sets y to a * x + y. Both have n elements, and the grid may have more threads.
__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i != 0) return;
    for (int k = 0; k < n; k++) y[k] = a * x[k] + y[k];
}
