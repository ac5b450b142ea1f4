/* Ending the run from inside the C library. */
#ifndef MESH_LIBC_STOP_H
#define MESH_LIBC_STOP_H

#include "mesh/libc/offers.h"
#include "mesh/rt/print.h"

/* Returns to the first thread that stops, once the host has all that was printed. Any other waits for that thread's trap. */
MESH_IMPL_ROUTINE void mesh_impl_announce_stop(uint32_t reason) {
    uint8_t *mb = mesh_impl_print_mailbox();
    while (mesh_rt_atom_cas(mb + MESH_IMPL_PRINT_STOP, 0, reason) != 0) mesh_rt_nanosleep(1000000);
    /* An atomic is sure to reach the host only after a fence. */
    mesh_rt_fence_acq_rel();
    mesh_impl_print_await(mb, mesh_rt_ld_relaxed(mb + MESH_IMPL_PRINT_HEAD), 0);
}

MESH_IMPL_FN _Noreturn void mesh_impl_stop(uint32_t code, uint32_t detail) {
    mesh_impl_announce_stop(code | detail << 8);
    mesh_rt_trap();
}

#endif
