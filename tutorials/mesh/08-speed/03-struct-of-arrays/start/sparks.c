#include "mesh/rt.h"
#include "layout.h"

enum { LOAD = 10, MOVE = 11, SAVE = 12 }; /* ops */
enum { LIST = 0, STORE = 2048 };          /* byte offsets in the view */

static uint32_t at(uint32_t spark, uint32_t field) {
    return STORE + 4 * word_of(spark, field);
}

static void init(const mesh_ctx *c) {}

/* The host's list is an array of structs. The store is laid out as layout.h says. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    switch (op) {
    case LOAD:
        MESH_CTX_FOR_STRIDED(c, SPARKS * FIELDS, i) {
            mesh_ctx_set_u32(c, at(i / FIELDS, i % FIELDS),
                             mesh_ctx_view_u32(c, LIST + 4 * i));
        }
        return 0;
    case MOVE:
        MESH_CTX_FOR_STRIDED(c, SPARKS, spark) {
            uint32_t x = mesh_ctx_view_u32(c, at(spark, X));
            uint32_t y = mesh_ctx_view_u32(c, at(spark, Y));
            uint32_t dx = mesh_ctx_view_u32(c, at(spark, DX));
            uint32_t dy = mesh_ctx_view_u32(c, at(spark, DY));
            mesh_ctx_set_u32(c, at(spark, X), x + dx);
            mesh_ctx_set_u32(c, at(spark, Y), y + dy);
        }
        return 0;
    case SAVE:
        MESH_CTX_FOR_STRIDED(c, SPARKS * FIELDS, i) {
            mesh_ctx_set_u32(c, LIST + 4 * i,
                             mesh_ctx_view_u32(c, at(i / FIELDS, i % FIELDS)));
        }
        return 0;
    }
    return MESH_R_BAD_OP;
}

MESH_PROGRAM(init, task);
