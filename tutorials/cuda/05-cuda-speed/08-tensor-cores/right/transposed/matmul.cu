#include <mma.h>
using namespace nvcuda;

// C = A * B. A block is one warp, and works out a tile of C, 16 by 16.
__global__ void matmul(const half *A, const half *B, float *C,
                       int m, int n, int k) {
    // The transpose of C is that of B times that of A.
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::col_major> b;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> a;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    for (int i = 0; i < sum.num_elements; i++) sum.x[i] = 0;
    A += blockIdx.y * 16 * k, B += blockIdx.x * 16;
    for (int left = k; left > 0; left -= 16, A += 16, B += 16 * n) {
        wmma::load_matrix_sync(a, A, k);
        wmma::load_matrix_sync(b, B, n);
        wmma::mma_sync(sum, b, a, sum);
    }
    C += blockIdx.y * 16 * n + blockIdx.x * 16;
    wmma::store_matrix_sync(C, sum, n, wmma::mem_col_major);
}
