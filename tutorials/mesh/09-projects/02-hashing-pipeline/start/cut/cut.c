#include "../chunks.h"

static void put_chunk(mesh_view rec, void *user) {
    const item *it = user;
    if (mesh_rt_lane() == 0) mesh_view_set_u32(rec, NUMBER, it->number);
    mesh_view_set_u32(rec, WORDS + 4 * mesh_rt_lane(), it->value);
}

static void init(const mesh_ctx *c) {}

/* Sends the file's n chunks to hash. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    for (uint32_t i = 0; i < n; i++) {
        item it = {i, mesh_ctx_view_u32(c, FILE_AT + 4 * (32 * i + mesh_ctx_lane(c)))};
        while (mesh_ctx_push_with(c, HASH, put_chunk, &it) == MESH_PIPE_NONE)
            mesh_rt_nanosleep(1000);
    }
    return 0;
}

MESH_PROGRAM(init, task);
