#include "mesh/rt.h"

/* All the sender's threads call this, each after writing its word of the table. */
static void announce(const mesh_ctx *c, uint32_t *flag) {
    if (mesh_ctx_leader(c)) mesh_rt_st_release(flag, 1);
}

/* All the receiver's threads call this, and then read the table. */
static void await(const mesh_ctx *c, uint32_t *flag) {
    while (mesh_rt_ld_acquire(flag) == 0) mesh_rt_nanosleep(200);
}
