#include "mesh/rt.h"

enum {
    OP_RAISE = 10, /* adds arg to every price */
    OP_PRICE = 11  /* returns the price of item arg */
};

/* Thread t sets the first price of item t. */
static void init(const mesh_ctx *c) {
    uint32_t t = mesh_ctx_thread(c);
    mesh_ctx_set_u32(c, 4 * t, mesh_ctx_param(c) * (t + 1));
}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t t = mesh_ctx_thread(c);
    if (op == OP_RAISE) {
        for (uint32_t i = 0; t == 0 && i < 32; i++)
            mesh_ctx_set_u32(c, 4 * i, mesh_ctx_view_u32(c, 4 * i) + arg);
        return 0;
    }
    if (op == OP_PRICE) return mesh_ctx_view_u32(c, 4 * arg);
    return MESH_R_BAD_OP;
}

MESH_PROGRAM(init, task);
