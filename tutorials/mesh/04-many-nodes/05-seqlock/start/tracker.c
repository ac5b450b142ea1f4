#include "mesh/rt.h"
#include "snapshot.h"

enum { MOVES = 12, LOOKS = 16, WRITER = 2 };

typedef struct {
    seqlock shared;
    position path[MOVES];
    position seen[WRITER][LOOKS];
} memory;

static void init(const mesh_ctx *c) {}

/* Roles 0 and 1 are the readers. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t role) {
    memory *m = (memory *)mesh_view_ptr(mesh_ctx_view(c));
    if (!mesh_ctx_leader(c)) return 0;

    if (role == WRITER) {
        for (uint32_t i = 1; i < MOVES; i++) {
            mesh_rt_nanosleep(5000); /* a rest between moves */
            move(&m->shared, m->path[i]);
        }
    } else {
        for (uint32_t i = 0; i < LOOKS; i++) m->seen[role][i] = snapshot(&m->shared);
    }
    return 0;
}

MESH_PROGRAM(init, task);
