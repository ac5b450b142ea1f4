#define TILE 8

// Sets b to the transpose of a. A block of TILE by TILE threads moves one tile.
__global__ void transpose(const int *a, int *b, int rows, int cols) {
    int x = threadIdx.x, y = threadIdx.y;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    // TODO: go through a tile in shared memory.
    if (top + y < rows && left + x < cols) {
        b[(left + x) * rows + top + y] = a[(top + y) * cols + left + x];
    }
}
