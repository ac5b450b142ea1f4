#include "mesh/rt.h"

/* The curve has a point for every STEP of a reading, which runs from 0 to 700. */
enum { POINTS = 8, STEP = 100, SENSORS = 4 };

/* Byte offsets in the view. */
enum { CURVE = 0, TRIMS = 64, READINGS = 1024, DEGREES = 2048 };

static void init(const mesh_ctx *c) {}

/* TODO: this passes Run, and is wrong. Find out why, and mend it. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    MESH_SHARED(float, curve, POINTS);
    MESH_SHARED(float, trims, SENSORS);
    uint32_t t = mesh_ctx_thread(c);

    if (t < POINTS) curve[t] = mesh_ctx_view_f32(c, CURVE + 4 * t);
    if (t < SENSORS) trims[t] = mesh_ctx_view_f32(c, TRIMS + 4 * t);
    mesh_ctx_block_barrier(c);

    MESH_CTX_FOR_STRIDED(c, n, i) {
        uint32_t reading = mesh_ctx_view_u32(c, READINGS + 4 * i);
        uint32_t k = reading / STEP;
        float part = (float)(reading - k * STEP) / STEP;
        float degrees = curve[k] + part * (curve[k + 1] - curve[k]);
        mesh_ctx_set_f32(c, DEGREES + 4 * i, degrees + trims[i % SENSORS]);
    }
    return 0;
}

MESH_PROGRAM(init, task);
