/** # `<stdio.h>`
 * Output goes through a ring in the mailbox, so it appears while the kernel runs. There are no files: the script
 * reads and writes those. */
#ifndef MESH_LIBC_STDIO_H
#define MESH_LIBC_STDIO_H

#include "mesh/libc/offers.h"
#include "mesh/rt/print.h"

#if !defined(MESH_IMPL_BASIC_LIBC) || !defined(MESH_IMPL_VOID_PRINTF)
#include "mesh/libc/format.h"
#endif

#define EOF (-1)

/* For a function whose format is its argument number `at`. */
#define MESH_IMPL_PRINTF(at) static MESH_IMPL_NO_LINES __attribute__((noinline, unused, format(printf, at, at + 1)))

/** Prints with C's formats, `%n` and wide characters aside. One call's text is never interleaved
 * with another's, and a program's calls are joined until a newline. The format and the arguments
 * may take 16 KiB together. It waits while the ring is full.
 * Callers: any thread inside `init` or `task`. Each caller prints, so most calls belong under
 * `if (mesh_ctx_leader(c))`.
 * Result: the number of bytes. The host does the formatting, so a program that uses this result pays for formatting twice.
 * Memory: do not rely on it to order loads and stores. */
#ifndef MESH_IMPL_VOID_PRINTF
MESH_IMPL_PRINTF(1) int printf(const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = mesh_impl_print_and_measure(format, args);
    va_end(args);
    return length;
}
#else
/* Should the result be used after all, that is an error and not a wrong length. */
static MESH_IMPL_NO_LINES __attribute__((noinline, unused, format(printf, 1, 2))) void printf(const char *format, ...) {
    mesh_impl_printer out = mesh_impl_print_begin();
    for (bool done = false; !done;) {
        va_list args;
        va_start(args, format);
        done = mesh_impl_print_pass(&out, format, &args);
        va_end(args);
    }
}
#endif

/** Prints `text` and a newline, as `printf` does.
 * Callers: any thread inside `init` or `task`.
 * Result: 0. */
MESH_IMPL_FN int puts(const char *text) {
    printf("%s\n", text);
    return 0;
}

/** Prints one byte, as `printf` does.
 * Callers: any thread inside `init` or `task`.
 * Result: that byte. */
MESH_IMPL_FN int putchar(int byte) {
    printf("%c", byte);
    return (unsigned char)byte;
}

/** Formats into memory, with the formats of `printf` and the very digits of glibc. `snprintf` stores at most `size` bytes,
 * of which the last is a NUL. An unknown conversion ends the run.
 * Callers: any thread inside `init` or `task`.
 * Result: the length of the whole text without its NUL, so `size` or more if it was cut. */
#if MESH_IMPL_OFFERS(snprintf)
MESH_IMPL_PRINTF(3) int snprintf(char *restrict to, size_t size, const char *restrict format, ...) {
    va_list args;
    va_start(args, format);
    int length = mesh_impl_format_into(to, size, format, args);
    va_end(args);
    return length;
}
#endif
#if MESH_IMPL_OFFERS(sprintf)
MESH_IMPL_PRINTF(2) int sprintf(char *restrict to, const char *restrict format, ...) {
    va_list args;
    va_start(args, format);
    int length = mesh_impl_format_into(to, SIZE_MAX, format, args);
    va_end(args);
    return length;
}
#endif

/** `printf`, `snprintf` and `sprintf`, for the arguments of a variadic function of yours.
 * Callers: any thread inside `init` or `task`. */
#if MESH_IMPL_OFFERS(vprintf)
MESH_IMPL_FN int vprintf(const char *restrict format, va_list args) { return mesh_impl_print_and_measure(format, args); }
#endif
#if MESH_IMPL_OFFERS(vsnprintf)
MESH_IMPL_FN int vsnprintf(char *restrict to, size_t size, const char *restrict format, va_list args) {
    return mesh_impl_format_into(to, size, format, args);
}
#endif
#if MESH_IMPL_OFFERS(vsprintf)
MESH_IMPL_FN int vsprintf(char *restrict to, const char *restrict format, va_list args) {
    return mesh_impl_format_into(to, SIZE_MAX, format, args);
}
#endif

#endif
