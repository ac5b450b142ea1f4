#define TILE 8

// Sets b to the transpose of a. A block of TILE by TILE threads moves one tile.
__global__ void transpose(const int *a, int *b, int rows, int cols) {
    int x = threadIdx.x, y = threadIdx.y;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    if (x != 0 || y != 0) return;
    for (int r = top; r < min(rows, top + TILE); r++)
        for (int c = left; c < min(cols, left + TILE); c++)
            b[c * rows + r] = a[r * cols + c];
}
