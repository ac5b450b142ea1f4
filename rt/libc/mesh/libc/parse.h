/* Reading numbers, for strtol, strtod and their kin. */
#ifndef MESH_LIBC_PARSE_H
#define MESH_LIBC_PARSE_H

#include "mesh/libc/big.h"
#include "mesh/libc/offers.h"
#include "mesh/libc/per_thread.h"
#include "mesh/libc/text.h"

MESH_IMPL_FN const char *mesh_impl_read_sign(const char *text, bool *negative) {
    *negative = *text == '-';
    return *text == '-' || *text == '+' ? text + 1 : text;
}

MESH_IMPL_FN const char *mesh_impl_skip_spaces(const char *text) {
    while (mesh_impl_is_space(*text)) text++;
    return text;
}

MESH_IMPL_FN bool mesh_impl_starts_hex(const char *text) { return text[0] == '0' && mesh_impl_lower(text[1]) == 'x'; }

MESH_IMPL_ROUTINE uint64_t mesh_impl_parse_integer(const char *text, char **end, int given_base, bool is_signed) {
    if (end) *end = (char *)text;
    if (given_base < 0 || given_base == 1 || given_base > 36) {
        *mesh_impl_errno() = MESH_IMPL_EINVAL;
        return 0;
    }
    bool negative, overflowed = false;
    uint32_t base = (uint32_t)given_base;
    text = mesh_impl_read_sign(mesh_impl_skip_spaces(text), &negative);
    if ((base == 0 || base == 16) && mesh_impl_starts_hex(text) && mesh_impl_digit_value(text[2]) < 16) {
        base = 16;
        text += 2;
    } else if (base == 0) {
        base = *text == '0' ? 8 : 10;
    }

    const char *first = text;
    uint64_t number = 0, limit = is_signed ? (uint64_t)INT64_MAX + negative : UINT64_MAX, safe = limit / base;
    for (uint32_t digit; (digit = mesh_impl_digit_value(*text)) < base; text++) {
        overflowed |= number > safe || number * base > limit - digit;
        number = number * base + digit;
    }
    if (end && text != first) *end = (char *)text;
    if (!overflowed) return negative ? 0 - number : number;
    *mesh_impl_errno() = MESH_IMPL_ERANGE;
    return limit;
}

/* The number big * 2^exponent, or a little more if `inexact`. */
typedef struct {
    mesh_impl_big big;
    int64_t exponent;
    bool inexact;
} mesh_impl_real;

/* No number halfway between two doubles has more digits, so later ones count only by not being 0. */
#define MESH_IMPL_TELLING_DIGITS 780

/* Reads digits around a point, and returns how many it has kept. The exponent is then a power of `base`. */
MESH_IMPL_FN int mesh_impl_read_digits(mesh_impl_real *x, const char **text, uint32_t base) {
    int kept = 0, most = base == 10 ? MESH_IMPL_TELLING_DIGITS : 16;
    for (bool fraction = false;; ++*text) {
        if (**text == '.' && !fraction) {
            fraction = true;
            continue;
        }
        uint32_t digit = mesh_impl_digit_value(**text);
        if (digit >= base) return kept;
        if (kept < most) {
            mesh_impl_big_multiply(&x->big, MESH_IMPL_BINARY_LIMB, base, digit);
            kept += x->big.len > 0;
            x->exponent -= fraction;
        } else {
            x->inexact |= digit != 0;
            x->exponent += !fraction;
        }
    }
}

/* Gives 0, and reads nothing, unless the letter has digits after it. */
MESH_IMPL_FN int64_t mesh_impl_read_exponent(const char **text, char letter) {
    if (mesh_impl_lower(**text) != letter) return 0;
    bool negative;
    int64_t exponent = 0;
    for (const char *at = mesh_impl_read_sign(*text + 1, &negative); mesh_impl_between(*at, '0', '9'); *text = ++at) {
        if (exponent <= UINT32_MAX) exponent = 10 * exponent + (*at - '0');
    }
    return negative ? -exponent : exponent;
}

/* Divides by 5^n, keeping at least 64 bits of the quotient. */
MESH_IMPL_FN void mesh_impl_divide_by_fives(mesh_impl_real *x, int n) {
    mesh_impl_big *big = &x->big;
    /* A factor of 5 has less than 7/3 bits. */
    int added = n * 7 / 3 / 32 + 4 - big->len;
    if (added > 0) {
        big->len += added;
        x->exponent -= 32 * added;
        for (int i = big->len - 1; i >= 0; i--) big->limbs[i] = i >= added ? big->limbs[i - added] : 0;
    }
    while (n > 0) {
        uint64_t divisor = mesh_impl_take_power(5, &n), rest = 0;
        for (int i = big->len - 1; i >= 0; i--) {
            rest = rest << 32 | big->limbs[i];
            big->limbs[i] = (uint32_t)(rest / divisor);
            rest %= divisor;
        }
        x->inexact |= rest != 0;
        if (big->limbs[big->len - 1] == 0) big->len--;
    }
}

/* Makes a power of 10 one of 2, as 10^n is 5^n * 2^n. A number far outside the doubles only stays there. */
MESH_IMPL_FN void mesh_impl_to_binary(mesh_impl_real *x, int digits) {
    int64_t size = digits + x->exponent;
    if (size > 310 || size < -326) x->exponent = size > 0 ? INT16_MAX : INT16_MIN;
    else if (x->exponent < 0) mesh_impl_divide_by_fives(x, (int)-x->exponent);
    else mesh_impl_big_scale(&x->big, MESH_IMPL_BINARY_LIMB, 5, (int)x->exponent);
}

MESH_IMPL_FN bool mesh_impl_big_bit(const mesh_impl_big *big, int64_t place) {
    return place >= 0 && place < 32 * big->len && big->limbs[place / 32] >> place % 32 & 1;
}

MESH_IMPL_FN uint64_t mesh_impl_infinity(int fraction_bits, int bias) { return (uint64_t)(2 * bias + 1) << fraction_bits; }

/* The bits of the nearest float of that format, with ties to even. x is not 0. */
MESH_IMPL_FN uint64_t mesh_impl_nearest(const mesh_impl_real *x, int fraction_bits, int bias) {
    const mesh_impl_big *big = &x->big;
    uint64_t infinity = mesh_impl_infinity(fraction_bits, bias), bits = 0;
    int64_t exponent = x->exponent + 32 * big->len - 1 - __builtin_clz(big->limbs[big->len - 1]);
    if (exponent < 1 - bias) exponent = 1 - bias;
    if (exponent > bias) exponent = bias + 1;

    int64_t half = exponent - fraction_bits - 1 - x->exponent;
    for (int i = fraction_bits + 1; i > 0; i--) bits = bits << 1 | mesh_impl_big_bit(big, half + i);
    bool halfway = mesh_impl_big_bit(big, half), beyond = x->inexact || mesh_impl_big_any(big, half / 32);
    if (half > 0 && half < 32 * big->len) beyond |= (big->limbs[half / 32] & ((1u << half % 32) - 1)) != 0;
    bits += halfway && (beyond || bits % 2 == 1);
    /* The leading 1 of a normal number adds to the exponent, and so does a carry. */
    bits += (uint64_t)(exponent + bias - 1) << fraction_bits;

    if (exponent > bias) bits = infinity;
    if (bits == infinity || (bits >> fraction_bits == 0 && (halfway || beyond))) *mesh_impl_errno() = MESH_IMPL_ERANGE;
    return bits;
}

MESH_IMPL_FN bool mesh_impl_read_word(const char **text, const char *word, size_t n) {
    if (mesh_impl_compare(*text, word, n, true) != 0) return false;
    *text += n;
    return true;
}

MESH_IMPL_FN const char *mesh_impl_skip_nan_tag(const char *text) {
    if (*text != '(') return text;
    const char *at = text + 1;
    while (mesh_impl_digit_value(*at) < 36 || *at == '_') at++;
    return *at == ')' ? at + 1 : text;
}

MESH_IMPL_FN bool mesh_impl_starts_number(const char *text, uint32_t base) { return mesh_impl_digit_value(text[*text == '.']) < base; }

/* Gives the bits of a float whose format has so many bits of fraction, and that bias of its exponent. */
MESH_IMPL_ROUTINE uint64_t mesh_impl_parse_float(const char *start, char **end, int fraction_bits, int bias) {
    bool negative;
    const char *text = mesh_impl_read_sign(mesh_impl_skip_spaces(start), &negative);
    uint64_t infinity = mesh_impl_infinity(fraction_bits, bias), bits = 0;
    if (mesh_impl_starts_number(text, 10)) {
        mesh_impl_real x;
        x.big.len = 0;
        x.exponent = 0;
        x.inexact = false;
        bool hex = mesh_impl_starts_hex(text) && mesh_impl_starts_number(text + 2, 16);
        text += 2 * hex;
        int digits = mesh_impl_read_digits(&x, &text, hex ? 16 : 10);
        x.exponent = (hex ? 4 : 1) * x.exponent + mesh_impl_read_exponent(&text, hex ? 'p' : 'e');
        if (digits > 0 && !hex) mesh_impl_to_binary(&x, digits);
        if (digits > 0) bits = mesh_impl_nearest(&x, fraction_bits, bias);
    } else if (mesh_impl_read_word(&text, "inf", 3)) {
        mesh_impl_read_word(&text, "inity", 5);
        bits = infinity;
    } else if (mesh_impl_read_word(&text, "nan", 3)) {
        text = mesh_impl_skip_nan_tag(text);
        bits = infinity | 1ull << (fraction_bits - 1);
    } else {
        text = start;
        negative = false;
    }
    if (end) *end = (char *)text;
    return negative ? bits | (uint64_t)(2 * bias + 2) << fraction_bits : bits;
}

MESH_IMPL_FN double mesh_impl_parse_double(const char *text, char **end) {
    return __builtin_bit_cast(double, mesh_impl_parse_float(text, end, 52, 1023));
}

#endif
