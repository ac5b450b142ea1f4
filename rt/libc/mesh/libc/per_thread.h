/* A GPU has no thread-local storage, so what the C library keeps for each thread is an array with a place for all. */
#ifndef MESH_LIBC_PER_THREAD_H
#define MESH_LIBC_PER_THREAD_H

#include "mesh/rt/prim.h"

#define MESH_IMPL_MOST_THREADS (MESH_PROG_MAX_NODES * MESH_MAX_WARPS * MESH_NODE_THREADS)

MESH_IMPL_FN uint32_t mesh_impl_thread_index(void) { return mesh_rt_ctaid() * mesh_rt_ntid() + mesh_rt_tid(); }

enum { MESH_IMPL_EINVAL = 22, MESH_IMPL_ERANGE = 34 };

/* The optimiser drops the array unless the program reads errno. */
MESH_IMPL_FN int *mesh_impl_errno(void) {
    static int mesh_impl_errors[MESH_IMPL_MOST_THREADS];
    return &mesh_impl_errors[mesh_impl_thread_index()];
}

#endif
