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
    uint32_t i = first + mesh_ctx_thread(c);

    if (i < m->n && m->in[i] % 2 == 1) {
        /* TODO: take a place that no other thread gets. */
        uint32_t place = m->count++;
        m->out[place] = m->in[i];
    }
    return 0;
}

MESH_PROGRAM(init, task);
