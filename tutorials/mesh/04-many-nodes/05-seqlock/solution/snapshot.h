#include "position.h"

/* Returns a position that the writer really stored. */
static position snapshot(const seqlock *s) {
    for (;;) {
        uint32_t before = mesh_rt_ld_acquire(&s->version);
        position p = copy(s);
        mesh_rt_fence_acq_rel();
        uint32_t after = mesh_rt_ld_relaxed(&s->version);
        if (before % 2 == 0 && after == before) return p;
    }
}
