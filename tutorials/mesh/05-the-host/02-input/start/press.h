#include "mesh/rt.h"

enum { SIDE = 16 };
enum { X = 0, Y = 4, PICTURE = 16 };    /* byte offsets */
enum { LEFT = 0x11, UP, RIGHT, DOWN }; /* the bytes of the arrow keys */

/* Moves the pen, which wraps round at the edges, and leaves a dot. For one thread. */
static inline void press(const mesh_ctx *c, uint8_t key) {
    uint32_t x = mesh_ctx_view_u32(c, X), y = mesh_ctx_view_u32(c, Y);
    if (key == 'l' || key == LEFT) x = (x + SIDE - 1) % SIDE;
    if (key == 'u' || key == UP) y = (y + SIDE - 1) % SIDE;
    if (key == 'r' || key == RIGHT) x = (x + 1) % SIDE;
    if (key == 'd' || key == DOWN) y = (y + 1) % SIDE;
    mesh_ctx_set_u32(c, X, x);
    mesh_ctx_set_u32(c, Y, y);
    mesh_ctx_set_u8(c, PICTURE + SIDE * y + x, 255);
}
