#define TILE 8

// Sets b to the transpose of a. A block of TILE by TILE threads moves one tile.
__global__ void transpose(const int *a, int *b, int rows, int cols) {
    int x = threadIdx.x, y = threadIdx.y;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    __shared__ int tile[TILE][TILE];
    if (top + y < rows && left + x < cols) tile[y][x] = a[(top + y) * cols + left + x];
    __syncthreads();
    if (top + y < rows && left + x < cols) b[(left + y) * rows + top + x] = tile[x][y];
}
