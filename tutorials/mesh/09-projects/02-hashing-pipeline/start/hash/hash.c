#include "../chunks.h"

enum { OP_SAMPLE = 10 };

/* A whole warp calls this, each lane with its word of a chunk.
 * All get the chunk's digest. */
static uint32_t digest(uint32_t word) {
    /* TODO, step 1. */
    return 0;
}

/* Pops n chunks, and pushes the number and digest of each to store.
 * All three warps call this. */
static void hash_chunks(const mesh_ctx *c, uint32_t n) {
    /* TODO, step 2. */
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    /* This op lets the script try step 1 alone. */
    if (op == OP_SAMPLE)
        return digest(mesh_ctx_view_u32(c, SAMPLE + 4 * mesh_ctx_lane(c)));
    hash_chunks(c, n);
    return 0;
}

MESH_PROGRAM(init, task);
