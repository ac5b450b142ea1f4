// C = A * B, where A is m by k, B is k by n, and C is m by n.
__global__ void matmul(const float *A, const float *B, float *C,
                       int m, int n, int k) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < m && col < n) {
        const float *a = A + row * k, *b = B + col;
        float *c = C + row * n + col;
        *c = 0;
        for (int left = k; left > 0; left--, a++, b += n) *c = fmaf(*a, *b, *c);
    }
}
