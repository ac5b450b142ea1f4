#include "press.h"

static void init(const mesh_ctx *c) {}

/* Empties the input queue, and returns how many keys it held. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t keys = 0;
    if (mesh_ctx_warp(c) == 0) {
        uint8_t key;
        while (mesh_ctx_input_pop(c, &key)) {
            if (mesh_ctx_leader(c)) press(c, key);
            keys++;
        }
    }
    return keys;
}

MESH_PROGRAM(init, task);
