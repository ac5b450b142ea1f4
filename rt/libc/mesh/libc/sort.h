/* A heapsort, since a GPU thread has no heap for merging and too small a stack for recursion. */
#ifndef MESH_LIBC_SORT_H
#define MESH_LIBC_SORT_H

#include "mesh/rt/inline.h"

MESH_IMPL_FN void mesh_impl_swap(unsigned char *a, unsigned char *b, size_t size) {
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = a[i];
        a[i] = b[i];
        b[i] = byte;
    }
}

/* Moves an item down a heap of `count`, until neither of its children is larger. */
MESH_IMPL_FN void mesh_impl_sift(unsigned char *items, size_t at, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && compare(items + child * size, items + (child + 1) * size) < 0) child++;
        if (compare(items + at * size, items + child * size) >= 0) return;
        mesh_impl_swap(items + at * size, items + child * size, size);
    }
}

MESH_IMPL_FN void mesh_impl_sort(unsigned char *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    for (size_t at = count / 2; at > 0; at--) mesh_impl_sift(items, at - 1, count, size, compare);
    for (; count > 1; count--) {
        mesh_impl_swap(items, items + (count - 1) * size, size);
        mesh_impl_sift(items, 0, count - 1, size, compare);
    }
}

#endif
