#include "../chunks.h"

static void take_digest(mesh_view rec, void *user) {
    item *it = user;
    it->number = mesh_view_u32(rec, NUMBER);
    it->value = mesh_view_u32(rec, DIGEST);
}

static void init(const mesh_ctx *c) {}

/* Pops n digests, and puts each in the table, which has a word for every chunk.
 * Returns how many differ from what the table held before. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t changed = 0;
    for (uint32_t i = 0; i < n; i++) {
        item it;
        while (mesh_ctx_pop_with(c, take_digest, &it) == MESH_PIPE_NONE)
            mesh_rt_nanosleep(1000);
        if (mesh_ctx_leader(c)) {
            uint32_t at = TABLE + 4 * it.number;
            changed += mesh_ctx_view_u32(c, at) != it.value;
            mesh_ctx_set_u32(c, at, it.value);
        }
    }
    return changed;
}

MESH_PROGRAM(init, task);
