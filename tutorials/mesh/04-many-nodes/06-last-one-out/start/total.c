#include "mesh/rt.h"

typedef struct {
    uint32_t pieces; /* how many tickets this batch has */
    uint32_t done;   /* how many of them have stored their part */
    float total, part[12];
    float in[12][64];
} memory;

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t piece) {
    memory *m = (memory *)mesh_view_ptr(mesh_ctx_view(c));
    float sum = mesh_ctx_block_sum_f32(c, m->in[piece][mesh_ctx_thread(c)]);
    if (!mesh_ctx_leader(c)) return 0;
    m->part[piece] = sum;

    /* TODO: count this ticket as done.
     * If it is the last, add up the parts and reset the count. */
    return 0;
}

MESH_PROGRAM(init, task);
