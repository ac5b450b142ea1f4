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
    uint32_t t = mesh_ctx_thread(c), i = first + t, start = 0;
    bool odd = i < m->n && m->in[i] % 2 == 1;
    uint32_t place = mesh_ctx_block_scan_u32(c, odd, false);
    if (t == 63) start = mesh_rt_atom_add(&m->count, place + odd);
    start = mesh_ctx_block_broadcast_u32(c, start, 63);
    if (odd) m->out[start + place] = m->in[i];
    return 0;
}

MESH_PROGRAM(init, task);
