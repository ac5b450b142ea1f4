#include "press.h"

static void init(const mesh_ctx *c) {}

/* Empties the input queue, and returns how many keys it held. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t keys = 0;
    /* TODO: pop every key, press it and count it. */
    return keys;
}

MESH_PROGRAM(init, task);
