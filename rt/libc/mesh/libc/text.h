/* What the functions on characters and strings share. None calls another by its C name, which may be the program's. */
#ifndef MESH_LIBC_TEXT_H
#define MESH_LIBC_TEXT_H

#include "mesh/rt/inline.h"

MESH_IMPL_FN bool mesh_impl_between(int ch, int first, int last) { return first <= ch && ch <= last; }
MESH_IMPL_FN bool mesh_impl_is_space(int ch) { return ch == ' ' || mesh_impl_between(ch, '\t', '\r'); }
MESH_IMPL_FN int mesh_impl_lower(int ch) { return mesh_impl_between(ch, 'A', 'Z') ? ch + ('a' - 'A') : ch; }

/* What a digit or a letter is worth in a base that has it. Anything else gives 36, which no base has. */
MESH_IMPL_FN uint32_t mesh_impl_digit_value(int ch) {
    if (mesh_impl_between(ch, '0', '9')) return (uint32_t)(ch - '0');
    ch = mesh_impl_lower(ch);
    return mesh_impl_between(ch, 'a', 'z') ? (uint32_t)(ch - 'a' + 10) : 36;
}

MESH_IMPL_FN size_t mesh_impl_string_length(const char *text, size_t limit) {
    size_t n = 0;
    while (n < limit && text[n]) n++;
    return n;
}

MESH_IMPL_FN int mesh_impl_compare(const char *a, const char *b, size_t limit, bool any_case) {
    for (size_t i = 0; i < limit; i++) {
        int left = (unsigned char)a[i], right = (unsigned char)b[i];
        int difference = any_case ? mesh_impl_lower(left) - mesh_impl_lower(right) : left - right;
        if (difference != 0 || left == 0) return difference;
    }
    return 0;
}

/* Copies up to the NUL or the limit, and returns where the next byte would go. */
MESH_IMPL_FN char *mesh_impl_append(char *to, const char *from, size_t limit) {
    for (; limit > 0 && *from; limit--) *to++ = *from++;
    return to;
}

MESH_IMPL_FN char *mesh_impl_find(const char *text, int byte) {
    for (; *text != (char)byte; text++) {
        if (!*text) return NULL;
    }
    return (char *)text;
}

/* How many of the first bytes are all in the set, or all outside it. */
MESH_IMPL_FN size_t mesh_impl_span(const char *text, const char *set, bool inside) {
    size_t n = 0;
    while (text[n] && (mesh_impl_find(set, text[n]) != NULL) == inside) n++;
    return n;
}

MESH_IMPL_FN char *mesh_impl_next_token(char *text, const char *separators, char **rest) {
    if (!text) text = *rest;
    if (!text) return NULL;
    text += mesh_impl_span(text, separators, true);
    char *end = text + mesh_impl_span(text, separators, false);
    *rest = *end ? end + 1 : end;
    if (*end) *end = 0;
    return end == text ? NULL : text;
}

#endif
