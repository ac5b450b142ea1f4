#include "mesh/rt.h"

/* Offsets in the view. */
enum { IN = 0, OUT = 128 };

static void init(const mesh_ctx *c) {}

/* Copies the numbers that are not 0 to the output, and returns how many there are. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t lane = mesh_ctx_lane(c);
    uint32_t x = lane < arg ? mesh_ctx_view_u32(c, IN + 4 * lane) : 0;
    uint32_t count = mesh_rt_warp_scan_u32(x != 0, mesh_rt_add_u32);
    if (x != 0) mesh_ctx_set_u32(c, OUT + 4 * (count - 1), x);
    return mesh_rt_shfl_idx(count, 31);
}

MESH_PROGRAM(init, task);
