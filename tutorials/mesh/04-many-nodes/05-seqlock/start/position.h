#include "mesh/rt.h"

typedef struct {
    uint32_t x, y;
} position;

typedef struct {
    uint32_t version;
    position now;
} seqlock;

/* Only one thread may call this. */
static void move(seqlock *s, position to) {
    uint32_t version = mesh_rt_ld_relaxed(&s->version);
    mesh_rt_st_relaxed(&s->version, version + 1);
    /* whoever sees the new data also sees that the version has changed */
    mesh_rt_fence_acq_rel();
    mesh_rt_st_relaxed(&s->now.x, to.x);
    mesh_rt_nanosleep(6000);
    mesh_rt_st_relaxed(&s->now.y, to.y);
    mesh_rt_st_release(&s->version, version + 2);
}

/* The result may be a mix of two positions. */
static position copy(const seqlock *s) {
    position p;
    p.y = mesh_rt_ld_relaxed(&s->now.y);
    mesh_rt_nanosleep(2000);
    p.x = mesh_rt_ld_relaxed(&s->now.x);
    return p;
}
