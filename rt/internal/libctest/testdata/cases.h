/* Case number n makes one line, which says what some calls of the C library were given and what they gave.
 * No call draws twice among its arguments, since compilers take those in different orders. */
#include <complex.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t random;
    size_t len;
    char line[1400];
} trial;

static __attribute__((noinline)) uint64_t draw(trial *t) {
    uint64_t z = t->random += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

static uint32_t below(trial *t, uint32_t n) { return (uint32_t)(draw(t) >> 32) % n; }
#define PICK(t, array) (array)[below(t, sizeof(array) / sizeof *(array))]
static char one_of(trial *t, const char *set) { return set[below(t, (uint32_t)strlen(set))]; }

static __attribute__((noinline)) void say(trial *t, const char *format, ...) {
    va_list args;
    va_start(args, format);
    t->len += (size_t)vsnprintf(t->line + t->len, sizeof t->line - t->len, format, args);
    va_end(args);
    if (t->len >= sizeof t->line) abort();
}

static double from_bits(uint64_t bits) { return (union { uint64_t bits; double x; }){bits}.x; }
static uint64_t bits_of(double x) { return (union { double x; uint64_t bits; }){x}.bits; }

static __attribute__((noinline)) uint64_t any_integer(trial *t) {
    uint64_t bits = draw(t), shift = below(t, 64);
    bits = below(t, 3) ? bits >> shift : (1ull << shift) - bits % 2;
    return below(t, 2) ? bits : 0 - bits;
}

static __attribute__((noinline)) double any_double(trial *t) {
    static const double edges[] = {0, 0.5, 1, 1.5, 2.5, 9.5, 0.1, 1.96875, 100000, 1e6, 1e-4, 9.9999e-5, 999999999.5, 1e22, 1e23,
                                   0x1.fffffffffffffp1023, 0x1p-1074, 0x1p-1022, 0x1.fffffffffffffp-1022, INFINITY, NAN};
    uint64_t bits = draw(t);
    double x = PICK(t, edges);
    switch (below(t, 4)) {
    case 0: return from_bits(bits);
    case 1: x = (double)(bits % 100000) / (1 << below(t, 12)); break; /* many of these are ties */
    case 2: x = from_bits(bits >> 12 | (uint64_t)(990 + below(t, 70)) << 52); break;
    }
    return from_bits(bits_of(x) | draw(t) << 63);
}

static void format_case(trial *t) {
    static const char *const lengths[] = {"", "", "h", "hh", "l", "ll", "z", "j", "t"};
    char format[32] = "[%", text[1200], verb = one_of(t, "diuoxXfFeEgGaAfegscp");
    for (uint32_t n = below(t, 4); n > 0; n--) strncat(format, &"-+ #0'"[below(t, 6)], 1);
    /* Where it rounds up to a power of ten, glibc's %#g loses the zeros that C asks for. */
    if (tolower(verb) == 'g' && strchr(format, '#')) verb = 'e';
    const char *length = strchr("diuoxX", verb) ? PICK(t, lengths) : "";
    sprintf(format + strlen(format), "*.*%s%c]%%%%", length, verb);
    int width = below(t, 2) ? 0 : (int)below(t, 60) - 30, precision = (int)below(t, below(t, 8) ? 22 : 800) - 2, n;
    size_t size = below(t, 4) ? sizeof text : below(t, 20);
    uint64_t number = any_integer(t);
    strcpy(text, "untouched");
    if (strchr("fFeEgGaA", verb)) n = snprintf(text, size, format, width, precision, from_bits(number = bits_of(any_double(t))));
    else if (verb == 's') n = snprintf(text, size, format, width, precision, &"persistent"[number % 11]);
    else if (verb == 'p') n = snprintf(text, size, format, width, precision, (void *)(uintptr_t)number);
    else if (verb == 'c') n = snprintf(text, size, format, width, precision, (int)(number % 26 + 'a'));
    else if (*length && *length != 'h') n = snprintf(text, size, format, width, precision, number);
    else n = snprintf(text, size, format, width, precision, (int)number);
    say(t, "%s of %d, %d, %" PRIx64 " into %zu: %d %s", format, width, precision, number, size, n, text);
}

static __attribute__((noinline)) void scribble(trial *t, char *text, uint32_t most, const char *set) {
    for (uint32_t n = below(t, most + 1); n > 0; n--) *text++ = one_of(t, set);
    *text = 0;
}

static void integer_case(trial *t) {
    static const int bases[] = {0, 0, 2, 8, 10, 10, 16, 36};
    static const char *const formats[] = {"%lld", " \t%llu", "-%llu", "+%#llx", "%#llo", "%llu0", "-0X%llXg"};
    char text[40], *end;
    const char *format = PICK(t, formats);
    if (below(t, 3)) snprintf(text, sizeof text, format, any_integer(t));
    else scribble(t, text, 6, " -+00x19fz");
    int base = PICK(t, bases);
    errno = 0;
    long as_signed = strtol(text, &end, base);
    say(t, "'%s' in %d: %ld %td %d", text, base, as_signed, end - text, errno == ERANGE);
    errno = 0;
    unsigned long long as_unsigned = strtoull(text, &end, base);
    say(t, ", %llu %td %d", as_unsigned, end - text, errno == ERANGE);
    say(t, ", %lld", atoll(text));
    int a = (int)below(t, 2000) - 1000, b = 2 * (int)below(t, 20) - 21;
    say(t, "; %d %d: %d %ld %d %lld", a, b, abs(a), labs(b), div(a, b).quot, lldiv(a, b).rem);
}

/* Writes the number halfway between two neighbouring floats or doubles, or one that its last digit puts beside it. */
static void halfway(trial *t, char *text) {
    uint64_t bits = draw(t);
    if (below(t, 2)) sprintf(text, "%.200f", ldexp((double)(bits >> 39 | 1 << 24 | 1), (int)below(t, 270) - 170));
    else sprintf(text, "%" PRIu64 ".5%0*d", bits >> 12 | 1ull << 52, (int)below(t, 900), 0);
    if (below(t, 2)) strcat(text, "1");
}

static void float_case(trial *t) {
    static const char *const odd[] = {"inf", "-INFINITY", "infinit", "nan", "-NaN()x", "nan(", "0x", "0x.p1", "1e", "1e+", ".e1", "-.5", "1e99999999999999999999",
        "0e999999", "1e-400", "2.4703282292062327e-324", "2.4703282292062328e-324", "1.7976931348623158e308", "1.7976931348623159e308", "3.4028235e38",
        "3.4028236e38", "0x1.00000000000008p0", "0x1.000000000000080000001p0", "0x1p-1075", "0x1.8p-1075", "0x1p1024", "0x123456789abcdef01234p-90"};
    char text[1000], *end;
    int digits = (int)below(t, 25);
    if (below(t, 16) == 0) digits *= 40;
    switch (below(t, 6)) {
    case 0: strcpy(text, PICK(t, odd)); break;
    case 1: scribble(t, text, 8, "0001239..eexp-+"); break;
    case 2: halfway(t, text); break;
    case 3: sprintf(text, " %a", any_double(t)); break;
    default: sprintf(text, "%.*e", digits, any_double(t));
    }
    errno = 0;
    double wide = strtod(text, &end);
    /* Some versions of glibc leave errno alone for an inexact subnormal. */
    say(t, "'%s': %016" PRIx64 " %td %d", text, bits_of(wide), end - text, errno == ERANGE && (wide == 0 || isinf(wide)));
    errno = 0;
    union { float x; uint32_t bits; } narrow = {strtof(text, NULL)};
    say(t, ", %08" PRIx32 " %d", narrow.bits, errno == ERANGE && (narrow.bits << 1 == 0 || isinf(narrow.x)));
}

static int sign(int n) { return (n > 0) - (n < 0); }
static long offset(const void *found, const char *text) { return found ? (const char *)found - text : -1; }

static void string_case(trial *t) {
    char a[16], b[8], to[32] = "0123456789", *rest;
    scribble(t, a, 12, "aabA,\xe9");
    scribble(t, b, 3, "aabB,\xe9");
    size_t n = below(t, 6);
    int byte = below(t, 8) ? one_of(t, "ab,z\xe9") : 0;
    for (int i = 0; i < 2; i++) {
        for (const char *at = i ? b : a; *at; at++) say(t, "%02x", (unsigned char)*at);
        say(t, " ");
    }
    say(t, "%zu %x: %d %d %d %d", n, byte & 0xff, sign(strcmp(a, b)), sign(strncmp(a, b, n)), sign(strcasecmp(a, b)), sign(strncasecmp(a, b, n)));
    say(t, ", %ld %ld %ld", offset(strchr(a, byte), a), offset(strrchr(a, byte), a), offset(memchr(a, byte, strnlen(a, n)), a));
    say(t, ", %ld %ld %zu %zu,", offset(strstr(a, b), a), offset(strpbrk(a, b), a), strspn(a, b), strcspn(a, b));
    strncpy(to, b, n);
    for (int i = 0; i < 7; i++) say(t, " %x", (unsigned char)to[i]);
    say(t, ", %ld", offset(stpcpy(to, b), to));
    say(t, " %zu,", strlen(strcat(strncat(to, a, n), b)));
    strcpy(to, a);
    for (char *token = strtok(a, b); token; token = strtok(NULL, b)) say(t, " %ld+%zu", offset(token, a), strlen(token));
    for (char *token = strtok_r(to, ",", &rest); token; token = strtok_r(NULL, ",", &rest)) say(t, " %ld", offset(token, to));

    int ch = (int)below(t, 257) - 1;
    say(t, "; %d: %d%d%d%d%d%d", ch, !isalpha(ch), !isupper(ch), !islower(ch), !isdigit(ch), !isxdigit(ch), !isalnum(ch));
    say(t, "%d%d%d%d%d%d%d %d %d", !isspace(ch), !isblank(ch), !ispunct(ch), !isgraph(ch), !isprint(ch), !iscntrl(ch), !isascii(ch), tolower(ch), toupper(ch));
}

static int by_text(const void *a, const void *b) { return strcmp(a, b); }

static void sort_case(trial *t) {
    char words[20][3] = {{0}}, key[3];
    size_t count = below(t, 21);
    for (size_t i = 0; i < count; i++) scribble(t, words[i], 2, "abcd");
    scribble(t, key, 2, "abcd");
    qsort(words, count, sizeof *words, by_text);
    for (size_t i = 0; i < count; i++) say(t, "%s,", words[i]);
    const char *found = bsearch(key, words, count, sizeof *words, by_text);
    say(t, " %s: %s", key, found ? found : "none");
}

/* C fixes only the kind of a result that is not finite. Of the others, libraries differ in the last bits. */
static __attribute__((noinline)) void say_complex(trial *t, double complex z, int digits) {
    double re = creal(z), im = cimag(z), size = fmax(fabs(re), fabs(im));
    if (isinf(re) || isinf(im)) say(t, " inf");
    else if (isnan(re) || isnan(im)) say(t, " nan");
    else if (size == 0) say(t, " 0");
    else say(t, " %.*e*(%.*f %.*f)", digits, size, digits, 2 + re / size, digits, 2 + im / size);
}

static double any_part(trial *t) {
    static const double special[] = {0, -0.0, INFINITY, -INFINITY, NAN};
    return below(t, 4) ? (float)((double)(draw(t) >> 40) * 0x1p-21 - 4) : PICK(t, special);
}

static void complex_case(trial *t) {
    double a = any_part(t), b = any_part(t), c = any_part(t), d = any_part(t);
    double complex z = CMPLX(a, b), w = CMPLX(c, d);
    say(t, "(%a %a) (%a %a):", a, b, c, d);
    say_complex(t, z * w, 9);
    say_complex(t, z / w, 9);
    say_complex(t, (float complex)z * (float complex)w, 3);
    say_complex(t, (float complex)z / (float complex)w, 3);
    /* The squares of these parts are out of range. */
    double scale = below(t, 2) ? 0x1p900 : 0x1p-900;
    say_complex(t, (z * scale) / (w * scale), 9);
    say_complex(t, csqrt(z * scale), 9);
    say_complex(t, clog(z), 9);
    say_complex(t, cexp(conj(z)), 9);
    say_complex(t, CMPLX(cabs(z), carg(z)), 9);
}

static void print_case(uint32_t n) {
    static void (*const kinds[])(trial *) = {format_case, format_case, format_case, float_case, float_case, integer_case, string_case, sort_case, complex_case};
    trial t;
    t.random = n;
    t.len = 0;
    kinds[n / 32 % (sizeof kinds / sizeof *kinds)](&t);
    int printed = printf("%07" PRIu32 " %s\n", n, t.line);
    if (printed != (int)t.len + 9) abort();
}
