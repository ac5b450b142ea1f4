#include "mesh/rt.h"

/* Offsets in the view. */
enum {
    A = 0,   /* one float */
    Y = 16,  /* n floats */
    X = 1024 /* n bytes */
};

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t n = arg;
    float a = mesh_ctx_view_f32(c, A);
    uint32_t each = (n + 31) / 32, first = each * mesh_ctx_thread(c);
    for (uint32_t i = first; i < first + each && i < n; i++) {
        uint8_t x = mesh_ctx_view_u8(c, X + i);
        float y = mesh_ctx_view_f32(c, Y + 4 * i);
        mesh_ctx_set_f32(c, Y + 4 * i, a * x + y);
    }
    return 0;
}

MESH_PROGRAM(init, task);
