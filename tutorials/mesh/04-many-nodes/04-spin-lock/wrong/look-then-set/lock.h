#include "mesh/rt.h"

/* Returns once this thread owns the lock. */
static void lock(uint32_t *word) {
    while (mesh_rt_ld_acquire(word) != 0) mesh_rt_nanosleep(100);
    mesh_rt_st_relaxed(word, 1);
}

/* Gives it back. */
static void unlock(uint32_t *word) {
    mesh_rt_st_release(word, 0);
}
