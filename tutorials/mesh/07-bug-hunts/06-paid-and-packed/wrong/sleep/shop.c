#include "mesh/rt.h"

enum { OP_PAY = 10, OP_PACK = 11 };

/* Byte offsets in the view of three arrays, each with a flag for every order. */
enum { PAID = 0, PACKED = 1024, SHIPPED = 2048 };

static uint8_t *flag(const mesh_ctx *c, uint32_t array, uint32_t order) {
    return mesh_view_ptr(mesh_ctx_view(c)) + array + 4 * order;
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    if (op != OP_PAY && op != OP_PACK) return MESH_R_BAD_OP;
    uint32_t mine = op == OP_PAY ? PAID : PACKED;
    uint32_t other = op == OP_PAY ? PACKED : PAID;

    MESH_CTX_FOR_STRIDED(c, n, order) {
        mesh_rt_st_release(flag(c, mine, order), 1);
        mesh_rt_nanosleep(1000);
        if (mesh_rt_ld_acquire(flag(c, other, order)))
            mesh_rt_st_release(flag(c, SHIPPED, order), 1);
    }
    return 0;
}

MESH_PROGRAM(init, task);
