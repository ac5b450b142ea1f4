/* The formatter behind snprintf, and behind the result of printf. It gives what glibc does in the C locale. */
#ifndef MESH_LIBC_FORMAT_H
#define MESH_LIBC_FORMAT_H

#include <stdarg.h>

#include "mesh/libc/format_float.h"
#include "mesh/libc/stop.h"

MESH_IMPL_FN const char *mesh_impl_read_flags(const char *format, mesh_impl_conversion *how) {
    for (;; format++) {
        char flag = *format;
        if (flag == '-') how->left = true;
        else if (flag == '#') how->alternate = true;
        else if (flag == '0') how->zeros = true;
        else if (flag == '+' || flag == ' ') how->sign = how->sign == '+' ? '+' : flag;
        else if (flag != '\'') return format;
    }
}

/* A width or a precision: digits, or the argument that a star stands for. Too many digits give more than an int holds. */
MESH_IMPL_FN const char *mesh_impl_read_count(const char *format, va_list *args, int64_t *count) {
    if (*format == '*') {
        *count = va_arg(*args, int);
        return format + 1;
    }
    for (*count = 0; mesh_impl_between(*format, '0', '9'); format++) {
        if (*count <= INT32_MAX) *count = 10 * *count + (*format - '0');
    }
    return format;
}

/* Takes an integer of so many bits, or a pointer. */
MESH_IMPL_FN void mesh_impl_put_integer(mesh_impl_text *out, mesh_impl_conversion *how, uint64_t number, int bits) {
    char verb = how->verb;
    bool is_signed = verb == 'd' || verb == 'i', negative = is_signed && number >> (bits - 1) & 1;
    number = (negative ? 0 - number : number) & UINT64_MAX >> (64 - bits);

    uint32_t base = verb == 'o' ? 8 : verb == 'x' || verb == 'p' ? 16 : 10;
    int digits = mesh_impl_count_digits(number, base);
    int64_t zeros = (how->precision < 0 ? 1 : how->precision) - digits;
    if (zeros <= 0) zeros = verb == 'o' && how->alternate;
    if (how->precision >= 0) how->zeros = false;
    char sign = negative ? '-' : is_signed || verb == 'p' ? how->sign : 0;
    mesh_impl_open_field(out, how, sign, verb == 'p' || (verb == 'x' && how->alternate && number != 0), zeros + digits);
    mesh_impl_put_many(out, '0', zeros);
    mesh_impl_put_digits(out, how, number, base, digits);
}

/* Writes the conversion that `*format` ends, and steps past it. False if there is no such conversion. */
MESH_IMPL_FN bool mesh_impl_convert(mesh_impl_text *out, mesh_impl_conversion *how, const char **format, va_list *args) {
    int bits = 32;
    for (; **format == 'h' && bits > 8; ++*format) bits /= 2;
    bool long_double = **format == 'L';
    for (; **format && mesh_impl_find("lLjzt", **format); ++*format) bits = 64;
    char verb = **format;
    how->capitals = verb && mesh_impl_find("XAEFG", verb);
    how->verb = how->capitals ? (char)mesh_impl_lower(verb) : verb;

    switch (how->verb) {
    case 'd': case 'i': case 'u': case 'o': case 'x': case 'p': {
        if (verb == 'p') bits = 64;
        uint64_t number = verb == 'p' ? (uintptr_t)va_arg(*args, void *) : bits == 64 ? va_arg(*args, uint64_t) : va_arg(*args, unsigned);
        if (verb == 'p' && number == 0) mesh_impl_put_bytes(out, how, 0, "(nil)", 5);
        else mesh_impl_put_integer(out, how, number, bits);
        break;
    }
    case 'a': case 'e': case 'f': case 'g':
        mesh_impl_put_float(out, how, long_double ? (double)va_arg(*args, long double) : va_arg(*args, double));
        break;
    case 'c': {
        if (bits != 32) return false;
        char byte = (char)va_arg(*args, int);
        mesh_impl_put_bytes(out, how, 0, &byte, 1);
        break;
    }
    case 's': {
        if (bits != 32) return false;
        const char *text = va_arg(*args, const char *);
        if (!text) text = "(null)";
        mesh_impl_put_bytes(out, how, 0, text, mesh_impl_string_length(text, how->precision < 0 ? SIZE_MAX : (size_t)how->precision));
        break;
    }
    case '%':
        how->width = 0;
        mesh_impl_put(out, '%');
        break;
    default:
        return false;
    }
    ++*format;
    return true;
}

/* Returns NULL, or the byte of the format at which a conversion turns out to be unknown. */
MESH_IMPL_ROUTINE const char *mesh_impl_format(mesh_impl_text *out, const char *format, va_list *args) {
    for (char ch; (ch = *format++) != 0;) {
        if (ch != '%') {
            mesh_impl_put(out, ch);
            continue;
        }
        mesh_impl_conversion how = {.precision = -1};
        format = mesh_impl_read_count(mesh_impl_read_flags(format, &how), args, &how.width);
        if (how.width < 0) {
            how.left = true;
            how.width = -how.width;
        }
        if (how.left) how.zeros = false;
        if (*format == '.') format = mesh_impl_read_count(format + 1, args, &how.precision);
        size_t start = out->len;
        if (!mesh_impl_convert(out, &how, &format, args)) return format;
        mesh_impl_put_many(out, ' ', how.width - (int64_t)(out->len - start));
    }
    return NULL;
}

MESH_IMPL_FN int mesh_impl_text_length(const mesh_impl_text *out) { return out->len <= INT32_MAX ? (int)out->len : -1; }

/* Prints, and gives the length of the text that the host will make. It is for the host to object to a bad format. */
MESH_IMPL_FN int mesh_impl_print_and_measure(const char *format, va_list args) {
    va_list rest;
    mesh_impl_printer printer = mesh_impl_print_begin();
    for (bool done = false; !done;) {
        va_copy(rest, args);
        done = mesh_impl_print_pass(&printer, format, &rest);
        va_end(rest);
    }
    mesh_impl_text out = {NULL, 0, 0};
    va_copy(rest, args);
    const char *unknown = mesh_impl_format(&out, format, &rest);
    va_end(rest);
    return unknown ? -1 : mesh_impl_text_length(&out);
}

MESH_IMPL_FN int mesh_impl_format_into(char *to, size_t size, const char *format, va_list args) {
    mesh_impl_text out = {to, size > 0 ? size - 1 : 0, 0};
    va_list rest;
    va_copy(rest, args);
    const char *unknown = mesh_impl_format(&out, format, &rest);
    va_end(rest);
    if (unknown) mesh_impl_stop(MESH_IMPL_STOP_FORMAT, (uint8_t)*unknown);
    if (size > 0) to[out.len < out.room ? out.len : out.room] = 0;
    return mesh_impl_text_length(&out);
}

#endif
