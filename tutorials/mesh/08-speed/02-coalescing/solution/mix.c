#include "mesh/rt.h"

enum { VOICE = 0, MUSIC = 4096, OUT = 8192 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Mixes n samples of a voice with n samples of music. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    MESH_CTX_FOR_STRIDED(c, n, i) {
        uint32_t sum = mesh_ctx_view_u32(c, VOICE + 4 * i) +
                       mesh_ctx_view_u32(c, MUSIC + 4 * i);
        mesh_ctx_set_u32(c, OUT + 4 * i, sum / 2);
    }
    return 0;
}

MESH_PROGRAM(init, task);
