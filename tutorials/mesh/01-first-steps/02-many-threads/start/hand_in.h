#include "mesh/rt.h"

/* Leaves one value for each thread where the host can read it.
 * The next lesson explains how. */
static void hand_in(const mesh_ctx *c, uint32_t value) {
    mesh_ctx_set_u32(c, 4 * mesh_ctx_thread(c), value);
}
