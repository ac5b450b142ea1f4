/* The formatter's output, and the padding of a conversion to its width. */
#ifndef MESH_LIBC_FORMAT_FIELD_H
#define MESH_LIBC_FORMAT_FIELD_H

#include "mesh/libc/offers.h"
#include "mesh/libc/text.h"

/* It counts every byte, but stores only those below `room`. */
typedef struct {
    char *to;
    size_t room, len;
} mesh_impl_text;

/* One % directive. */
typedef struct {
    bool left, alternate, zeros, capitals;
    char sign; /* what a number that is not negative starts with, or 0 */
    char verb; /* in lower case */
    int64_t width;
    int64_t precision; /* negative if there is none */
} mesh_impl_conversion;

MESH_IMPL_FN void mesh_impl_put(mesh_impl_text *out, char ch) {
    if (out->len < out->room) out->to[out->len] = ch;
    out->len++;
}

MESH_IMPL_FN void mesh_impl_put_many(mesh_impl_text *out, char ch, int64_t count) {
    for (; count > 0 && out->len < out->room; count--) mesh_impl_put(out, ch);
    if (count > 0) out->len += (size_t)count;
}

MESH_IMPL_FN char mesh_impl_in_case(const mesh_impl_conversion *how, char ch) {
    return how->capitals && ch >= 'a' ? (char)(ch - ('a' - 'A')) : ch;
}

MESH_IMPL_FN int mesh_impl_count_digits(uint64_t number, uint32_t base) {
    int count = 0;
    for (; number != 0; number /= base) count++;
    return count;
}

/* Writes exactly `count` digits, from the last one backwards. */
MESH_IMPL_ROUTINE void mesh_impl_put_digits(mesh_impl_text *out, const mesh_impl_conversion *how, uint64_t number, uint32_t base, int count) {
    out->len += (size_t)count;
    for (size_t at = out->len - 1; count > 0; count--, at--, number /= base) {
        uint32_t digit = (uint32_t)(number % base);
        if (at < out->room) out->to[at] = mesh_impl_in_case(how, (char)(digit < 10 ? '0' + digit : 'a' + digit - 10));
    }
}

/* Writes what goes before a body of `body` bytes: spaces, a sign unless that is 0, "0x" if `hex`, and zeros. */
MESH_IMPL_ROUTINE void mesh_impl_open_field(mesh_impl_text *out, const mesh_impl_conversion *how, char sign, bool hex, int64_t body) {
    int64_t missing = how->left ? 0 : how->width - (sign != 0) - 2 * hex - body;
    if (!how->zeros) mesh_impl_put_many(out, ' ', missing);
    if (sign) mesh_impl_put(out, sign);
    if (hex) {
        mesh_impl_put(out, '0');
        mesh_impl_put(out, mesh_impl_in_case(how, 'x'));
    }
    if (how->zeros) mesh_impl_put_many(out, '0', missing);
}

MESH_IMPL_ROUTINE void mesh_impl_put_bytes(mesh_impl_text *out, mesh_impl_conversion *how, char sign, const char *bytes, size_t count) {
    how->zeros = false;
    mesh_impl_open_field(out, how, sign, false, (int64_t)count);
    for (size_t i = 0; i < count; i++) mesh_impl_put(out, bytes[i]);
}

#endif
