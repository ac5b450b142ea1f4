#include "../chunks.h"

static void init(const mesh_ctx *c) {}

/* Pops n digests, and puts each in the table, which has a word for every chunk.
 * Returns how many differ from what the table held before. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t changed = 0;
    /* TODO, step 3. */
    return changed;
}

MESH_PROGRAM(init, task);
