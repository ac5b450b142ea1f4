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

    mesh_rt_fence_acq_rel();
    if (mesh_rt_atom_add(&m->done, 1) == m->pieces - 1) {
        mesh_rt_fence_acq_rel();
        float total = 0;
        for (uint32_t i = 0; i < m->pieces; i++) total += m->part[i];
        m->total = total;
    }
    return 0;
}

MESH_PROGRAM(init, task);
