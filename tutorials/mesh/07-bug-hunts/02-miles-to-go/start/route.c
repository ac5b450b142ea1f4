#include "mesh/rt.h"

/* Byte offsets in the view. */
enum { LEGS = 0, TO_GO = 1024 };

static void init(const mesh_ctx *c) {}

/* TODO: this passes Run, and is wrong. Find out why, and mend it. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    MESH_SHARED(uint32_t, sums, 32);
    uint32_t lane = mesh_ctx_lane(c), beyond = 0;

    /* One warp takes the legs 32 at a time, from the end of the route. */
    for (uint32_t batches = (n + 31) / 32; batches > 0; batches--) {
        uint32_t i = 32 * (batches - 1) + lane;
        sums[lane] = i < n ? mesh_ctx_view_u32(c, LEGS + 4 * i) : 0;
        mesh_rt_warp_sync();

        for (uint32_t d = 1; d < 32; d *= 2) {
            if (lane + d < 32) sums[lane] += sums[lane + d];
            mesh_rt_warp_sync();
        }

        if (i < n) mesh_ctx_set_u32(c, TO_GO + 4 * i, beyond + sums[lane]);
        beyond += sums[0];
        mesh_rt_warp_sync();
    }
    return beyond;
}

MESH_PROGRAM(init, task);
