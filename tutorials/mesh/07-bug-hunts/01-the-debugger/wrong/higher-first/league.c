#include "mesh/rt.h"

enum { POINTS = 0, TABLE = 512 }; /* byte offsets in the view */

/* How many of the n teams stand above this one. */
static uint32_t place_of(const uint32_t *points, uint32_t n, uint32_t team) {
    uint32_t mine = points[team];
    uint32_t above = 0;
    for (uint32_t rival = 0; rival < n; rival++) {
        uint32_t theirs = points[rival];
        if (theirs > mine || (theirs == mine && rival > team)) above++;
    }
    return above;
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    MESH_SHARED(uint32_t, points, 64);
    uint32_t team = mesh_ctx_thread(c);
    if (team < n) points[team] = mesh_ctx_view_u32(c, POINTS + 4 * team);
    mesh_ctx_block_barrier(c);

    if (team < n) {
        uint32_t place = place_of(points, n, team);
        mesh_ctx_set_u32(c, TABLE + 4 * place, team);
    }
    return 0;
}

MESH_PROGRAM(init, task);
