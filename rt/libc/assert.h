/** # `<assert.h>` */
#ifndef MESH_LIBC_ASSERT_H
#define MESH_LIBC_ASSERT_H

#include <stdio.h>

#if __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif

/* Returns to the first thread that fails, once the host has its message. Any other waits for that
 * thread's trap, so that the message and the finding name the same line. */
static MESH_IMPL_NO_LINES __attribute__((noinline, unused, cold)) void
mesh_impl_assert_failed(const char *file, int line, const char *function, const char *condition) {
    uint8_t *mb = mesh_impl_print_mailbox();
    while (mesh_rt_atom_cas(mb + MESH_IMPL_PRINT_STOP, 0, MESH_IMPL_STOP_ASSERTION) != 0) mesh_rt_nanosleep(1000000);
    printf("%s:%d: %s: Assertion `%s' failed.\n", file, line, function, condition);
    mesh_impl_print_await(mb, mesh_rt_ld_relaxed(mb + MESH_IMPL_PRINT_HEAD), 0);
}

#endif

/* Outside the guard, since C lets each inclusion look at NDEBUG again. */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
/** If the condition is false, prints it with its place and ends the run with a `trap` finding.
 * With `NDEBUG` defined it does nothing.
 * Callers: any thread inside `init` or `task`. Only the first to fail prints. */
#define assert(...) \
    ((__VA_ARGS__) ? (void)0 : (mesh_impl_assert_failed(__FILE__, __LINE__, __func__, #__VA_ARGS__), mesh_rt_trap()))
#endif
