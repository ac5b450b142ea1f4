#include "mesh/rt.h"

/* Every lane runs this on the one record. */
static void copy(mesh_view rec, void *user) {
    /* TODO: store this lane's word of the record where user points. */
}

static void init(const mesh_ctx *c) {}

/* Adds up the next arg records, word by word. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t total = 0;
    /* TODO: pop arg records, and add this lane's word of each to total. */
    (void)copy; /* says that it is unused on purpose; remove this line */
    mesh_ctx_set_u32(c, 4 * mesh_ctx_lane(c), total);
    return 0;
}

MESH_PROGRAM(init, task);
