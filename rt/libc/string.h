/** # `<string.h>`
 * These read and write plain memory, which a barrier or an acquire/release pair must order. */
#ifndef MESH_LIBC_STRING_H
#define MESH_LIBC_STRING_H

#include "mesh/libc/offers.h"
#include "mesh/rt/inline.h"

#ifndef MESH_IMPL_BASIC_LIBC
#include "mesh/libc/per_thread.h"
#include "mesh/libc/text.h"
#endif

/** Copies `n` bytes between ranges that do not overlap.
 * Callers: any thread, which does the whole copy alone.
 * Result: `to`. */
MESH_IMPL_FN void *memcpy(void *restrict to, const void *restrict from, size_t n) {
    return __builtin_memcpy(to, from, n);
}

/** Copies `n` bytes between ranges that may overlap.
 * Callers: any thread, which does the whole copy alone.
 * Result: `to`. */
MESH_IMPL_FN void *memmove(void *to, const void *from, size_t n) {
    unsigned char *out = to;
    const unsigned char *in = from;
    if ((uintptr_t)to < (uintptr_t)from) {
        for (size_t i = 0; i < n; i++) out[i] = in[i];
    } else {
        while (n--) out[n] = in[n];
    }
    return to;
}

/** Sets `n` bytes to `byte`.
 * Callers: any thread, which sets them all alone.
 * Result: `to`. */
MESH_IMPL_FN void *memset(void *to, int byte, size_t n) { return __builtin_memset(to, byte, n); }

/** Compares `n` bytes as unsigned values.
 * Callers: any thread.
 * Result: 0 if they are equal, else negative if `a` has the smaller byte at the first difference. */
MESH_IMPL_FN int memcmp(const void *a, const void *b, size_t n) {
    const unsigned char *left = a, *right = b;
    for (size_t i = 0; i < n; i++) {
        if (left[i] != right[i]) return left[i] - right[i];
    }
    return 0;
}

/** The number of bytes before the first NUL.
 * Callers: any thread. */
MESH_IMPL_FN size_t strlen(const char *text) {
    size_t n = 0;
    while (text[n]) n++;
    return n;
}

/** `strlen`, but it reads at most `n` bytes and gives at most `n`.
 * Callers: any thread. */
#if MESH_IMPL_OFFERS(strnlen)
MESH_IMPL_FN size_t strnlen(const char *text, size_t n) { return mesh_impl_string_length(text, n); }
#endif

/** Compares two strings as unsigned bytes, or at most their first `n`. The last two take a capital for its small letter.
 * Callers: any thread.
 * Result: 0 if they are equal, negative if `a` comes first, and else positive. */
#if MESH_IMPL_OFFERS(strcmp)
MESH_IMPL_FN int strcmp(const char *a, const char *b) { return mesh_impl_compare(a, b, SIZE_MAX, false); }
#endif
#if MESH_IMPL_OFFERS(strncmp)
MESH_IMPL_FN int strncmp(const char *a, const char *b, size_t n) { return mesh_impl_compare(a, b, n, false); }
#endif
#if MESH_IMPL_OFFERS(strcasecmp)
MESH_IMPL_FN int strcasecmp(const char *a, const char *b) { return mesh_impl_compare(a, b, SIZE_MAX, true); }
#endif
#if MESH_IMPL_OFFERS(strncasecmp)
MESH_IMPL_FN int strncasecmp(const char *a, const char *b, size_t n) { return mesh_impl_compare(a, b, n, true); }
#endif

/** Copies a string with its NUL. The two must not overlap.
 * Callers: any thread.
 * Result: `to`, or for `stpcpy` the address of the copy's NUL. */
#if MESH_IMPL_OFFERS(strcpy)
MESH_IMPL_FN char *strcpy(char *restrict to, const char *restrict from) {
    *mesh_impl_append(to, from, SIZE_MAX) = 0;
    return to;
}
#endif
#if MESH_IMPL_OFFERS(stpcpy)
MESH_IMPL_FN char *stpcpy(char *restrict to, const char *restrict from) {
    to = mesh_impl_append(to, from, SIZE_MAX);
    *to = 0;
    return to;
}
#endif

/** Writes exactly `n` bytes: the string, and then zeros. A string of `n` bytes or more gets no NUL.
 * Callers: any thread.
 * Result: `to`. */
#if MESH_IMPL_OFFERS(strncpy)
MESH_IMPL_FN char *strncpy(char *restrict to, const char *restrict from, size_t n) {
    for (size_t i = (size_t)(mesh_impl_append(to, from, n) - to); i < n; i++) to[i] = 0;
    return to;
}
#endif

/** Adds a string, or at most its first `n` bytes, and a NUL to the end of the string at `to`.
 * Callers: any thread.
 * Result: `to`. */
#if MESH_IMPL_OFFERS(strcat)
MESH_IMPL_FN char *strcat(char *restrict to, const char *restrict from) {
    *mesh_impl_append(to + strlen(to), from, SIZE_MAX) = 0;
    return to;
}
#endif
#if MESH_IMPL_OFFERS(strncat)
MESH_IMPL_FN char *strncat(char *restrict to, const char *restrict from, size_t n) {
    *mesh_impl_append(to + strlen(to), from, n) = 0;
    return to;
}
#endif

/** Finds a byte: the first among `n`, the first of a string, or its last. A string's NUL counts.
 * Callers: any thread.
 * Result: its address, or NULL. */
#if MESH_IMPL_OFFERS(memchr)
MESH_IMPL_FN void *memchr(const void *from, int byte, size_t n) {
    for (const unsigned char *at = from; n > 0; at++, n--) {
        if (*at == (unsigned char)byte) return (void *)at;
    }
    return NULL;
}
#endif
#if MESH_IMPL_OFFERS(strchr)
MESH_IMPL_FN char *strchr(const char *text, int byte) { return mesh_impl_find(text, byte); }
#endif
#if MESH_IMPL_OFFERS(strrchr)
MESH_IMPL_FN char *strrchr(const char *text, int byte) {
    const char *last = NULL;
    do {
        if (*text == (char)byte) last = text;
    } while (*text++);
    return (char *)last;
}
#endif

/** Finds the first `part` in a string, or the first byte that is in `set`.
 * Callers: any thread.
 * Result: its address, or NULL. */
#if MESH_IMPL_OFFERS(strstr)
MESH_IMPL_FN char *strstr(const char *text, const char *part) {
    for (size_t n = strlen(part); mesh_impl_compare(text, part, n, false) != 0; text++) {
        if (!*text) return NULL;
    }
    return (char *)text;
}
#endif
#if MESH_IMPL_OFFERS(strpbrk)
MESH_IMPL_FN char *strpbrk(const char *text, const char *set) {
    text += mesh_impl_span(text, set, false);
    return *text ? (char *)text : NULL;
}
#endif

/** How many of a string's first bytes are all in `set`, or for `strcspn` all outside it.
 * Callers: any thread. */
#if MESH_IMPL_OFFERS(strspn)
MESH_IMPL_FN size_t strspn(const char *text, const char *set) { return mesh_impl_span(text, set, true); }
#endif
#if MESH_IMPL_OFFERS(strcspn)
MESH_IMPL_FN size_t strcspn(const char *text, const char *set) { return mesh_impl_span(text, set, false); }
#endif

/** Cuts the next token out of a string, by writing a NUL over the separator after it. Pass the string first, and then NULL.
 * `strtok_r` keeps its place in `*rest`, and `strtok` keeps one for each thread.
 * Callers: any thread.
 * Result: the token, which is never empty, or NULL at the end. */
#if MESH_IMPL_OFFERS(strtok_r)
MESH_IMPL_FN char *strtok_r(char *text, const char *separators, char **rest) { return mesh_impl_next_token(text, separators, rest); }
#endif
#if MESH_IMPL_OFFERS(strtok)
MESH_IMPL_FN char *strtok(char *text, const char *separators) {
    static char *mesh_impl_rests[MESH_IMPL_MOST_THREADS];
    return mesh_impl_next_token(text, separators, &mesh_impl_rests[mesh_impl_thread_index()]);
}
#endif

#endif
