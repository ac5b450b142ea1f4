/** # `<stdlib.h>`
 * There is no heap, so no `malloc`: use the view, shared memory or scratch memory.
 * A program may define any name of this header or of `<ctype.h>` itself, and is then given its own. So it may those of
 * `<string.h>` from `strnlen` on, and `snprintf` and its kin. */
#ifndef MESH_LIBC_STDLIB_H
#define MESH_LIBC_STDLIB_H

#include "mesh/libc/parse.h"
#include "mesh/libc/sort.h"
#include "mesh/libc/stop.h"

/** Constants. */
#define EXIT_SUCCESS 0 /* a status for exit */
#define EXIT_FAILURE 1 /* another */
#define RAND_MAX 0x7fffffff /* the largest result of rand */

/** Ends the run with a `trap` finding that names the call, after all that has been printed. A program is a kernel that
 * stays up, so `exit(0)` fails the run too: to finish a ticket, return from the task.
 * Callers: any thread inside `init` or `task`. */
#if MESH_IMPL_OFFERS(abort)
MESH_IMPL_FN _Noreturn void abort(void) { mesh_impl_stop(MESH_IMPL_STOP_ABORT, 0); }
#endif
#if MESH_IMPL_OFFERS(exit)
MESH_IMPL_FN _Noreturn void exit(int status) { mesh_impl_stop(MESH_IMPL_STOP_EXIT, (uint32_t)status); }
#endif

/** An integer without its sign. The lowest one has no such value. For a float, use `fabsf` from `<math.h>`.
 * Callers: any thread. */
#if MESH_IMPL_OFFERS(abs)
MESH_IMPL_FN int abs(int x) { return x < 0 ? -x : x; }
#endif
#if MESH_IMPL_OFFERS(labs)
MESH_IMPL_FN long labs(long x) { return x < 0 ? -x : x; }
#endif
#if MESH_IMPL_OFFERS(llabs)
MESH_IMPL_FN long long llabs(long long x) { return x < 0 ? -x : x; }
#endif

typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;

/** Divides, rounding towards zero.
 * Callers: any thread.
 * Result: a struct with `a / b` in `quot`, and `a % b` in `rem`. */
#if MESH_IMPL_OFFERS(div)
MESH_IMPL_FN div_t div(int a, int b) { return (div_t){a / b, a % b}; }
#endif
#if MESH_IMPL_OFFERS(ldiv)
MESH_IMPL_FN ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }
#endif
#if MESH_IMPL_OFFERS(lldiv)
MESH_IMPL_FN lldiv_t lldiv(long long a, long long b) { return (lldiv_t){a / b, a % b}; }
#endif

/** Reads an integer after any white space. `base` is 2 to 36, or 0 for C's prefixes `0x` and `0`. Unless `end` is NULL,
 * `*end` is set to the first byte that is left, which is `text` if there is no number.
 * Callers: any thread.
 * Result: the number, or 0. One that does not fit gives the type's limit, and sets `errno` to `ERANGE`. */
#if MESH_IMPL_OFFERS(strtol)
MESH_IMPL_FN long strtol(const char *text, char **end, int base) { return (long)mesh_impl_parse_integer(text, end, base, true); }
#endif
#if MESH_IMPL_OFFERS(strtoll)
MESH_IMPL_FN long long strtoll(const char *text, char **end, int base) { return (long long)mesh_impl_parse_integer(text, end, base, true); }
#endif
#if MESH_IMPL_OFFERS(strtoul)
MESH_IMPL_FN unsigned long strtoul(const char *text, char **end, int base) { return mesh_impl_parse_integer(text, end, base, false); }
#endif
#if MESH_IMPL_OFFERS(strtoull)
MESH_IMPL_FN unsigned long long strtoull(const char *text, char **end, int base) { return mesh_impl_parse_integer(text, end, base, false); }
#endif

/** Reads a decimal or hexadecimal float, `inf` or `nan` after any white space, and sets `*end` as `strtol` does.
 * Callers: any thread.
 * Result: correctly rounded, however many digits there are. An overflow or underflow sets `errno` to `ERANGE`. */
#if MESH_IMPL_OFFERS(strtod)
MESH_IMPL_FN double strtod(const char *text, char **end) { return mesh_impl_parse_double(text, end); }
#endif
#if MESH_IMPL_OFFERS(strtof)
MESH_IMPL_FN float strtof(const char *text, char **end) { return __builtin_bit_cast(float, (uint32_t)mesh_impl_parse_float(text, end, 23, 127)); }
#endif
#if MESH_IMPL_OFFERS(strtold)
MESH_IMPL_FN long double strtold(const char *text, char **end) { return mesh_impl_parse_double(text, end); }
#endif

/** The number at the start of a string, as `strtol` in base 10 or `strtod` reads it.
 * Callers: any thread.
 * Result: 0 if there is none. */
#if MESH_IMPL_OFFERS(atoi)
MESH_IMPL_FN int atoi(const char *text) { return (int)mesh_impl_parse_integer(text, NULL, 10, true); }
#endif
#if MESH_IMPL_OFFERS(atol)
MESH_IMPL_FN long atol(const char *text) { return (long)mesh_impl_parse_integer(text, NULL, 10, true); }
#endif
#if MESH_IMPL_OFFERS(atoll)
MESH_IMPL_FN long long atoll(const char *text) { return (long long)mesh_impl_parse_integer(text, NULL, 10, true); }
#endif
#if MESH_IMPL_OFFERS(atof)
MESH_IMPL_FN double atof(const char *text) { return mesh_impl_parse_double(text, NULL); }
#endif

/** Sorts `count` items of `size` bytes in place, in O(n log n) steps. `compare` is negative if its first item goes first,
 * and 0 if the two are equal. Equal items may change places.
 * Callers: any thread, which does the whole sort alone. */
#if MESH_IMPL_OFFERS(qsort)
MESH_IMPL_FN void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    mesh_impl_sort(items, count, size, compare);
}
#endif

/** Searches sorted items. `compare` gets `key` first.
 * Callers: any thread.
 * Result: an item that equals `key`, or NULL. */
#if MESH_IMPL_OFFERS(bsearch)
MESH_IMPL_FN void *bsearch(const void *key, const void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const char *item = (const char *)items + middle * size;
        int order = compare(key, item);
        if (order == 0) return (void *)item;
        if (order < 0) high = middle;
        else low = middle + 1;
    }
    return NULL;
}
#endif

/* A state advances by one addition, which threads can share as an atomic, and a hash of it is the number. */
#define MESH_IMPL_RANDOM_STEP 0x9e3779b9u
static __attribute__((unused)) uint32_t mesh_impl_random_state = 1;

MESH_IMPL_FN int mesh_impl_random_of(uint32_t state) {
    state = (state ^ state >> 16) * 0x85ebca6bu;
    state = (state ^ state >> 13) * 0xc2b2ae35u;
    return (int)((state ^ state >> 16) >> 1);
}

/** The next number of the program's one sequence, and the start of a new sequence. The first is that of `srand(1)`.
 * A seed gives the same numbers on every back end, but not glibc's.
 * Callers: any thread. Threads that draw at the same time get their numbers in any order.
 * Result: 0 to `RAND_MAX`.
 * Memory: atomic, and orders nothing. */
#if MESH_IMPL_OFFERS(rand)
MESH_IMPL_FN int rand(void) {
    return mesh_impl_random_of(mesh_rt_atom_add(&mesh_impl_random_state, MESH_IMPL_RANDOM_STEP) + MESH_IMPL_RANDOM_STEP);
}
#endif
#if MESH_IMPL_OFFERS(srand)
MESH_IMPL_FN void srand(unsigned seed) { mesh_rt_st_relaxed(&mesh_impl_random_state, seed); }
#endif

/** `rand` with a state of the caller's own, so that a thread's numbers do not depend on the others.
 * Callers: any thread.
 * Example: `unsigned state = mesh_ctx_thread(c);` and then `rand_r(&state)`. */
#if MESH_IMPL_OFFERS(rand_r)
MESH_IMPL_FN int rand_r(unsigned *state) { return mesh_impl_random_of(*state += MESH_IMPL_RANDOM_STEP); }
#endif

#endif
