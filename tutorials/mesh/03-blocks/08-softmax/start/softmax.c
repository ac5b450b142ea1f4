#include <math.h>

#include "mesh/rt.h"

enum { IN = 0, OUT = 512 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t t = mesh_ctx_thread(c);
    float score = t < n ? mesh_ctx_view_f32(c, IN + 4 * t) : 0;

    /* TODO: turn the score into its share. */
    float share = score;

    if (t < n) mesh_ctx_set_f32(c, OUT + 4 * t, share);
    return 0;
}

MESH_PROGRAM(init, task);
