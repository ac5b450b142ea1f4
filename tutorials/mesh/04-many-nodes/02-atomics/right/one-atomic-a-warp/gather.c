#include "mesh/rt.h"

/* The view. host.star knows the same layout. */
typedef struct {
    uint32_t n, count;
    uint32_t in[320], out[320];
} memory;

static void init(const mesh_ctx *c) {}

/* Looks at one word for each thread, starting at word first. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t first) {
    memory *m = (memory *)mesh_view_ptr(mesh_ctx_view(c));
    uint32_t i = first + mesh_ctx_thread(c), lane = mesh_ctx_lane(c), start = 0;
    bool odd = i < m->n && m->in[i] % 2 == 1;
    uint32_t votes = mesh_rt_ballot(odd);
    if (lane == 0) start = mesh_rt_atom_add(&m->count, __builtin_popcount(votes));
    start = mesh_rt_shfl_idx(start, 0);
    if (odd) m->out[start + __builtin_popcount(votes & ((1u << lane) - 1))] = m->in[i];
    return 0;
}

MESH_PROGRAM(init, task);
