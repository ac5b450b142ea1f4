#include "mesh/rt.h"

enum { METER = 0 };   /* the slot of the other program */
enum { SAMPLES = 0 }; /* a byte offset in the view */

static void put(mesh_view rec, void *user) {
    mesh_view_set_u32(rec, 4 * mesh_rt_lane(), *(uint32_t *)user);
}

static void init(const mesh_ctx *c) {}

/* Sends n clips of 32 samples, one sample from each lane. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    for (uint32_t clip = 0; clip < n; clip++) {
        mesh_rt_nanosleep(20000); /* sound takes time to arrive */
        uint32_t i = 32 * clip + mesh_ctx_lane(c);
        uint32_t sample = mesh_ctx_view_u32(c, SAMPLES + 4 * i);
        while (mesh_ctx_push_with(c, METER, put, &sample) == MESH_PIPE_NONE)
            mesh_rt_nanosleep(1000);
    }
    return 0;
}

MESH_PROGRAM(init, task);
