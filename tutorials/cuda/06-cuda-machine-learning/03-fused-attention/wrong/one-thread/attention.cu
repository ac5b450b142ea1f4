#include "warp.cuh"

#define D 32 // the length of each vector

// Mixes n values for each query. A block is one warp, and has one query.
__global__ void attention(const float *Q, const float *K, const float *V,
                          float *out, int n) {
    int query = blockIdx.x, lane = threadIdx.x;
    if (lane != 0) return;
    float top = -INFINITY, sum = 0, mix[D] = {};
    for (int j = 0; j < n; j++) {
        float score = 0;
        for (int d = 0; d < D; d++) score += Q[query * D + d] * K[j * D + d] * rsqrtf(D);
        float higher = fmaxf(top, score);
        float shrink = expf(top - higher), weight = expf(score - higher);
        for (int d = 0; d < D; d++) mix[d] = mix[d] * shrink + weight * V[j * D + d];
        sum = sum * shrink + weight, top = higher;
    }
    for (int d = 0; d < D; d++) out[query * D + d] = mix[d] / sum;
}
