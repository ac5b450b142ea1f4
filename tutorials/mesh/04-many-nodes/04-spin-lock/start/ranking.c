#include "mesh/rt.h"
#include "lock.h"

typedef struct {
    uint32_t word; /* the lock, which guards the rest */
    uint32_t count, scores[32];
} memory;

static void init(const mesh_ctx *c) {}

/* Inserts a score into the sorted list. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t score) {
    memory *m = (memory *)mesh_view_ptr(mesh_ctx_view(c));
    if (!mesh_ctx_leader(c)) return 0;

    lock(&m->word);
    uint32_t i = m->count;
    for (; i > 0 && m->scores[i - 1] > score; i--) m->scores[i] = m->scores[i - 1];
    m->scores[i] = score;
    m->count++;
    unlock(&m->word);
    return 0;
}

MESH_PROGRAM(init, task);
