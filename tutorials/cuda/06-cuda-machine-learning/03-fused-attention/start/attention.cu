#include "warp.cuh"

#define D 32 // the length of each vector

// Mixes n values for each query. A block is one warp, and has one query.
__global__ void attention(const float *Q, const float *K, const float *V,
                          float *out, int n) {
    int query = blockIdx.x, lane = threadIdx.x;
    float q = Q[query * D + lane];
    float top = -INFINITY, sum = 0, mix = 0;
    for (int j = 0; j < n; j++) {
        float score = warp_sum(q * K[j * D + lane]) * rsqrtf(D);
        float v = V[j * D + lane];
        // TODO: keep the weights small, with top.
        float weight = expf(score);
        sum += weight;
        mix += weight * v;
    }
    out[query * D + lane] = mix / sum;
}
