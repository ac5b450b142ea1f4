#include "mesh/rt.h"

enum { DARTS = 4096 }; /* for each ticket */
enum { TOTAL = 0 };    /* a byte offset in the view */

/* Scrambles a dart's number into bits that look random. */
static uint32_t mix(uint32_t x) {
    x = (x ^ x >> 16) * 0x9e3779b1u;
    x = (x ^ x >> 15) * 0x9e3779b1u;
    return x ^ x >> 16;
}

static void init(const mesh_ctx *c) {}

/* Throws darts at a square of side 32768, and counts those
 * within 32768 of one corner. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t batch) {
    uint32_t hits = 0;
    MESH_CTX_FOR_STRIDED(c, DARTS, i) {
        uint32_t bits = mix(batch * DARTS + i);
        uint32_t x = bits & 0x7fff, y = bits >> 17;
        hits += x * x + y * y < 1u << 30;
    }
    hits = mesh_ctx_block_sum_u32(c, hits);

    uint32_t *total = (uint32_t *)(mesh_view_ptr(mesh_ctx_view(c)) + TOTAL);
    if (mesh_ctx_leader(c)) mesh_rt_atom_add(total, hits);
    return hits;
}

MESH_PROGRAM(init, task);
