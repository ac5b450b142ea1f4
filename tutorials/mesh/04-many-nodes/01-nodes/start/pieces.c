#include "mesh/rt.h"

enum { PIECE = 100 };
enum { N = 0, IN = 64 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t piece) {
    uint32_t n = mesh_ctx_view_u32(c, N);

    /* TODO: return the sum of this piece of the n words at IN. */
    return n;
}

MESH_PROGRAM(init, task);
