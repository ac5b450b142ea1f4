#include "mesh/rt.h"
#include "flag.h"

enum { SEND, RECEIVE };

typedef struct {
    uint32_t flag;
    uint32_t in[64], table[64], out[64];
} memory;

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t role) {
    memory *m = (memory *)mesh_view_ptr(mesh_ctx_view(c));
    uint32_t t = mesh_ctx_thread(c);

    if (role == SEND) {
        m->table[t] = 2 * m->in[t];
        announce(c, &m->flag);
    } else {
        await(c, &m->flag);
        m->out[t] = m->table[t];
    }
    return 0;
}

MESH_PROGRAM(init, task);
