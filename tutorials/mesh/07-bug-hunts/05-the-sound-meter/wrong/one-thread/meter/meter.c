#include "mesh/rt.h"

enum { PEAKS = 2048 }; /* a byte offset in the view, clear of the inbox */

static void take(mesh_view rec, void *user) {
    uint32_t peak = 0;
    for (uint32_t i = 0; mesh_rt_lane() == 0 && i < 32; i++)
        peak = mesh_rt_max_u32(peak, mesh_view_u32(rec, 4 * i));
    *(uint32_t *)user = peak;
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    for (uint32_t i = 0; i < n; i++) {
        uint32_t sample;
        while (mesh_ctx_pop_with(c, take, &sample) == MESH_PIPE_NONE)
            mesh_rt_nanosleep(1000);

        if (mesh_ctx_leader(c)) mesh_ctx_set_u32(c, PEAKS + 4 * i, sample);
    }
    return 0;
}

MESH_PROGRAM(init, task);
