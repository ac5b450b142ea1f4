#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (op != MESH_OP_REQ) return MESH_R_BAD_OP;
    mesh_view in = mesh_ctx_request(c), out = mesh_ctx_response(c);
    uint32_t n = mesh_view_len(in);
    /* TODO: fill out with the n bytes of in, last first, and respond. */
    (void)out; /* says that it is unused on purpose; remove this line */
    return n;
}

MESH_PROGRAM(init, task);
