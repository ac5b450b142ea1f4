#include <string.h>

#include "mesh/rt.h"

enum { PEAKS = 2048 }; /* a byte offset in the view, clear of the inbox */

static void take(mesh_view rec, void *user) {
    *(mesh_view *)user = rec;
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    for (uint32_t i = 0; i < n; i++) {
        mesh_view clip;
        while (mesh_ctx_pop_with(c, take, &clip) == MESH_PIPE_NONE)
            mesh_rt_nanosleep(1000);

        uint32_t sample;
        memcpy(&sample, clip.base + 4 * mesh_ctx_lane(c), sizeof sample);
        uint32_t peak = mesh_rt_warp_reduce_u32(sample, mesh_rt_max_u32);
        if (mesh_ctx_leader(c)) mesh_ctx_set_u32(c, PEAKS + 4 * i, peak);
    }
    return 0;
}

MESH_PROGRAM(init, task);
