#define TILE 8

// Sets b to the transpose of a. A block of TILE by TILE threads moves one tile.
__global__ void transpose(const int *a, int *b, int rows, int cols) {
    int x = threadIdx.x, y = threadIdx.y;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    __shared__ int turned[TILE * TILE];
    bool inside = top + y < rows && left + x < cols;
    turned[x * TILE + y] = inside ? a[(top + y) * cols + left + x] : 0;
    __syncthreads();
    int row = left + y, col = top + x;
    if (row < cols && col < rows) b[row * rows + col] = turned[y * TILE + x];
}
