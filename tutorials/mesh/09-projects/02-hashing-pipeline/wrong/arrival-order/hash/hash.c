#include "../chunks.h"

enum { OP_SAMPLE = 10 };

/* A whole warp calls this, each lane with its word of a chunk.
 * All get the chunk's digest. */
static uint32_t digest(uint32_t word) {
    return mix(mesh_rt_warp_reduce_u32(mix(word + mix(mesh_rt_lane())),
                                       mesh_rt_add_u32));
}

static void take_chunk(mesh_view rec, void *user) {
    item *it = user;
    it->number = mesh_view_u32(rec, NUMBER);
    it->value = mesh_view_u32(rec, WORDS + 4 * mesh_rt_lane());
}

static void put_digest(mesh_view rec, void *user) {
    const item *it = user;
    if (mesh_rt_lane() != 0) return;
    mesh_view_set_u32(rec, NUMBER, it->number);
    mesh_view_set_u32(rec, DIGEST, it->value);
}

/* Pops n chunks, and pushes the number and digest of each to store.
 * All three warps call this. */
static void hash_chunks(const mesh_ctx *c, uint32_t n) {
    for (uint32_t i = mesh_ctx_warp(c); i < n; i += mesh_ctx_warps(c)) {
        item it;
        while (mesh_ctx_pop_with(c, take_chunk, &it) == MESH_PIPE_NONE)
            mesh_rt_nanosleep(1000);
        it.value = digest(it.value);
        while (mesh_ctx_push_with(c, STORE, put_digest, &it) == MESH_PIPE_NONE)
            mesh_rt_nanosleep(1000);
    }
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    /* This op lets the script try step 1 alone. */
    if (op == OP_SAMPLE)
        return digest(mesh_ctx_view_u32(c, SAMPLE + 4 * mesh_ctx_lane(c)));
    hash_chunks(c, n);
    return 0;
}

MESH_PROGRAM(init, task);
