/* What one node does alone. All of its threads call each function. */
#include <math.h>

#include "mesh/rt.h"
#include "model.h"

/* How many lanes share a row of a matrix: a power of two up to 32. With more,
 * neighbours read neighbouring weights, but need more shuffles to add up. To see where
 * the balance lies, run `playground profile . -D LANES=1,4,32`. */
#ifndef LANES
#define LANES 4
#endif
_Static_assert(LANES > 0 && 32 % LANES == 0, "LANES must be 1, 2, 4, 8, 16 or 32");

/* out = matrix * in, for so many rows. */
static void multiply(const mesh_ctx *c, float *out, const f16 *matrix, uint32_t rows,
                     const float *in, uint32_t columns) {
    uint32_t lane = mesh_ctx_thread(c) % LANES;
    for (uint32_t first = 0; first < rows; first += mesh_ctx_threads(c) / LANES) {
        uint32_t row = first + mesh_ctx_thread(c) / LANES;
        float sum = 0;
        if (row < rows) {
            for (uint32_t i = lane; i < columns; i += LANES)
                sum += (float)matrix[row * columns + i] * in[i];
        }
        for (uint32_t distance = LANES / 2; distance > 0; distance /= 2)
            sum += mesh_rt_shfl_bfly_f(sum, distance);
        if (row < rows && lane == 0) out[row] = sum;
    }
    mesh_ctx_block_barrier(c);
}

/* RMS norm: scales a vector so that the mean of its squares is 1. */
static void normalise(const mesh_ctx *c, float *out, const float *in) {
    uint32_t i = mesh_ctx_thread(c);
    float x = i < DIM ? in[i] : 0;
    float scale = rsqrtf(mesh_ctx_block_sum_f32(c, x * x) / DIM + 1e-5f);
    if (i < DIM) out[i] = x * scale;
    mesh_ctx_block_barrier(c);
}

/* Turns a score from each thread into its share of 1. Spare ones pass -INFINITY. */
static float softmax(const mesh_ctx *c, float score) {
    float power = expf(score - mesh_ctx_block_max_f32(c, score));
    return power / mesh_ctx_block_sum_f32(c, power);
}

/* One head compares its query with the key of each token so far, and mixes their values
 * by the result. Thread t takes token t, and returns the share that this gets. */
static float attend(const mesh_ctx *c, model *m, uint32_t head, uint32_t tokens,
                    const float *query) {
    MESH_SHARED(float, shares, CONTEXT);
    uint32_t t = mesh_ctx_thread(c);
    float score = -INFINITY;
    if (t < tokens) {
        score = 0;
        for (uint32_t i = 0; i < HEAD_DIM; i++) score += query[i] * m->keys[head][t][i];
    }
    float share = softmax(c, score / sqrtf(HEAD_DIM));
    if (t < tokens) shares[t] = share;
    mesh_ctx_block_barrier(c);

    MESH_CTX_FOR_STRIDED(c, HEAD_DIM, i) {
        float sum = 0;
        for (uint32_t token = 0; token < tokens; token++)
            sum += shares[token] * m->values[head][token][i];
        m->mixed[head * HEAD_DIM + i] = sum;
    }
    return share;
}
