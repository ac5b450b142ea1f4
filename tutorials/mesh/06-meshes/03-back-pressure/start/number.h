/* A record is one number. One lane writes it, and all read it. */
#include "mesh/rt.h"

static inline void fill(mesh_view rec, void *user) {
    if (mesh_rt_lane() == 0) mesh_view_set_u32(rec, 0, *(uint32_t *)user);
}

static inline void copy(mesh_view rec, void *user) {
    *(uint32_t *)user = mesh_view_u32(rec, 0);
}
