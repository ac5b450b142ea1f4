#include "mesh/rt.h"

/* Every lane runs this on the one record. */
static void fill(mesh_view rec, void *user) {
    /* TODO: write this lane's word of the record. */
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t sink; /* its slot; 4 is the length of its name */
    if (!mesh_ctx_find(c, "sink", 4, &sink)) return MESH_R_BAD_OP;
    /* TODO: push a record for arg, and return the answer. */
    (void)fill; /* says that it is unused on purpose; remove this line */
    return MESH_PIPE_NONE;
}

MESH_PROGRAM(init, task);
