/* Which functions of the C library a program gets. One that it defines itself, as a macro or otherwise, is left out.
 * The playground reads the sources, and says with these macros what a header cannot know:
 *
 *   MESH_IMPL_OWN_name      the program defines that name
 *   MESH_IMPL_BASIC_LIBC    it mentions no name that is offered here, so none need be parsed
 *   MESH_IMPL_VOID_PRINTF   it never uses the result of printf, which so needs no formatter on the device */
#ifndef MESH_LIBC_OFFERS_H
#define MESH_LIBC_OFFERS_H

#ifdef MESH_IMPL_BASIC_LIBC
#define MESH_IMPL_OFFERS(name) 0
#else
/* Pasting nothing to the name keeps a macro of that name from being expanded. */
#define MESH_IMPL_OFFERS(name, ...) (!defined(name##__VA_ARGS__) && !defined(MESH_IMPL_OWN_##name))
#endif

/* For what is too large to inline. It has no lines either, so a finding inside it is shown at its call. */
#define MESH_IMPL_ROUTINE static __attribute__((nodebug, noinline, unused, cold))

#endif
