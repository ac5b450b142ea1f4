#include "mesh/rt.h"

enum { PLAYERS = 64 };
enum { SCORES = 0, TOTALS = 256 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t round) {
    MESH_SHARED(uint32_t, total, PLAYERS);
    uint32_t t = mesh_ctx_thread(c), kept = 1024 + 4 * t;
    total[t] = round == 0 ? 0 : mesh_ctx_view_u32(c, kept);
    total[t] += mesh_ctx_view_u32(c, SCORES + 4 * t);
    mesh_ctx_set_u32(c, kept, total[t]);
    mesh_ctx_set_u32(c, TOTALS + 4 * t, total[t]);
    return 0;
}

MESH_PROGRAM(init, task);
