/* A ring of four numbers in the view, and the side that fills it. */
#include "mesh/rt.h"

enum { SIZE = 4 };
enum { HEAD = 0, TAIL = 4, CELLS = 16, OUT = 64 }; /* byte offsets */
enum { PUT = 10, TAKE = 11 };                      /* ops */

/* The address of a word of the view, for the atomics. */
static uint8_t *word(const mesh_ctx *c, uint32_t off) {
    return mesh_view_ptr(mesh_ctx_view(c)) + off;
}

/* Waits for a free cell, and adds x to the ring. */
static void put(const mesh_ctx *c, uint32_t x) {
    uint32_t tail = mesh_rt_ld_relaxed(word(c, TAIL));
    while (tail - mesh_rt_ld_acquire(word(c, HEAD)) == SIZE) mesh_rt_nanosleep(100);
    mesh_ctx_set_u32(c, CELLS + 4 * (tail % SIZE), x);
    mesh_rt_st_release(word(c, TAIL), tail + 1);
}
