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
    if (first != 0) return 0;
    MESH_CTX_FOR_STRIDED(c, m->n, i) {
        if (m->in[i] % 2 == 1) m->out[mesh_rt_atom_add(&m->count, 1)] = m->in[i];
    }
    return 0;
}

MESH_PROGRAM(init, task);
