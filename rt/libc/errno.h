/** # `<errno.h>` */
#ifndef MESH_LIBC_ERRNO_H
#define MESH_LIBC_ERRNO_H

#include "mesh/libc/per_thread.h"

/** An `int` of each thread's own, which `strtol`, `strtod` and their kin set. Nothing clears it. */
#define errno (*mesh_impl_errno())

/** Its values. */
#define EINVAL 22 /* there is no such base */
#define EDOM 33 /* never set, since the maths functions leave errno alone */
#define ERANGE 34 /* the number does not fit its type */

#endif
