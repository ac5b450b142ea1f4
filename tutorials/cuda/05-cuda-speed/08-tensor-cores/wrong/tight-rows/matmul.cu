#include <mma.h>
using namespace nvcuda;

// C = A * B. A block is one warp, and works out a tile of C, 16 by 16.
__global__ void matmul(const half *A, const half *B, float *C,
                       int m, int n, int k) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    int row = blockIdx.y * 16, col = blockIdx.x * 16;

    wmma::fill_fragment(sum, 0.0f);
    for (int first = 0; first < k; first += 16) {
        wmma::load_matrix_sync(a, A + row * k + first, 16);
        wmma::load_matrix_sync(b, B + first * n + col, n);
        wmma::mma_sync(sum, a, b, sum);
    }
    wmma::store_matrix_sync(C + row * n + col, sum, n, wmma::mem_row_major);
}
