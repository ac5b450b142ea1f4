#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (op != MESH_OP_REQ) return MESH_R_BAD_OP;
    mesh_view in = mesh_ctx_request(c), out = mesh_ctx_response(c);
    uint32_t n = mesh_view_len(in);
    for (uint32_t i = mesh_ctx_thread(c); i < n; i += mesh_ctx_threads(c))
        mesh_view_set_u8(out, i, mesh_view_u8(in, n - 1 - i));
    mesh_ctx_block_barrier(c);
    if (mesh_ctx_warp(c) == 0) mesh_ctx_respond(c, n);
    return n;
}

MESH_PROGRAM(init, task);
