/* The formatter's %f, %e, %g and %a. Digits are those of the double's exact value, rounded to nearest with ties to even. */
#ifndef MESH_LIBC_FORMAT_FLOAT_H
#define MESH_LIBC_FORMAT_FLOAT_H

#include "mesh/libc/big.h"
#include "mesh/libc/format_field.h"

MESH_IMPL_FN uint32_t mesh_impl_power_of_ten(int exponent) { return mesh_impl_take_power(10, &exponent); }

/* The digit that is worth 10^place. */
MESH_IMPL_ROUTINE uint32_t mesh_impl_decimal_digit(const mesh_impl_big *big, int64_t place) {
    if (place < 0 || place >= 9 * big->len) return 0;
    return big->limbs[(int)place / 9] / mesh_impl_power_of_ten((int)place % 9) % 10;
}

/* The place of the first digit, which for 0 is 0. */
MESH_IMPL_FN int mesh_impl_decimal_top(const mesh_impl_big *big) {
    return big->len == 0 ? 0 : 9 * (big->len - 1) + mesh_impl_count_digits(big->limbs[big->len - 1], 10) - 1;
}

/* Rounds the digits from `place` up. Those below it are left as they were. */
MESH_IMPL_FN void mesh_impl_decimal_round(mesh_impl_big *big, int64_t place) {
    uint32_t next = mesh_impl_decimal_digit(big, place - 1);
    if (next < 5) return;
    int below = (int)place - 1;
    bool tie = next == 5 && big->limbs[below / 9] % mesh_impl_power_of_ten(below % 9) == 0 && !mesh_impl_big_any(big, below / 9);
    if (tie && mesh_impl_decimal_digit(big, place) % 2 == 0) return;
    uint32_t carry = mesh_impl_power_of_ten((int)place % 9);
    for (int i = (int)place / 9; carry != 0; i++) {
        if (i == big->len) big->limbs[big->len++] = 0;
        carry += big->limbs[i];
        big->limbs[i] = carry % MESH_IMPL_DECIMAL_LIMB;
        carry /= MESH_IMPL_DECIMAL_LIMB;
    }
}

/* Expands mantissa * 2^exponent, and returns the place of its units. As 2^-n is 5^n / 10^n, no digit is lost. */
MESH_IMPL_FN int mesh_impl_decimal_of(mesh_impl_big *big, uint64_t mantissa, int exponent) {
    big->len = 0;
    if (mantissa == 0) return 0;
    int spare = __builtin_ctzll(mantissa);
    exponent += spare;
    mesh_impl_big_multiply(big, MESH_IMPL_DECIMAL_LIMB, 1, mantissa >> spare);
    mesh_impl_big_scale(big, MESH_IMPL_DECIMAL_LIMB, exponent < 0 ? 5 : 2, exponent < 0 ? -exponent : exponent);
    return exponent < 0 ? -exponent : 0;
}

MESH_IMPL_FN int mesh_impl_exponent_digits(int exponent, int least) {
    int count = mesh_impl_count_digits((uint64_t)(exponent < 0 ? -exponent : exponent), 10);
    return count < least ? least : count;
}

MESH_IMPL_FN void mesh_impl_put_exponent(mesh_impl_text *out, const mesh_impl_conversion *how, char letter, int exponent, int digits) {
    mesh_impl_put(out, mesh_impl_in_case(how, letter));
    mesh_impl_put(out, exponent < 0 ? '-' : '+');
    mesh_impl_put_digits(out, how, (uint64_t)(exponent < 0 ? -exponent : exponent), 10, digits);
}

MESH_IMPL_FN void mesh_impl_put_decimal(mesh_impl_text *out, const mesh_impl_conversion *how, char sign, uint64_t mantissa, int power) {
    mesh_impl_big big;
    int units = mesh_impl_decimal_of(&big, mantissa, power);
    int64_t precision = how->precision < 0 ? 6 : how->precision;
    bool general = how->verb == 'g', scientific = how->verb == 'e';
    /* %g counts the first digit too. */
    if (general && precision > 0) precision--;
    mesh_impl_decimal_round(&big, (how->verb == 'f' ? units : mesh_impl_decimal_top(&big)) - precision);

    int top = mesh_impl_decimal_top(&big), exponent = top - units;
    if (general) {
        scientific = exponent < -4 || exponent > precision;
        if (!scientific) precision -= exponent;
    }
    if (scientific) units = top;
    if (general && !how->alternate) {
        if (precision > units) precision = units;
        while (precision > 0 && mesh_impl_decimal_digit(&big, units - precision) == 0) precision--;
    }
    if (top < units) top = units;

    bool point = precision > 0 || how->alternate;
    int exponent_digits = mesh_impl_exponent_digits(exponent, 2);
    mesh_impl_open_field(out, how, sign, false, top - units + 1 + point + precision + (scientific ? 2 + exponent_digits : 0));
    for (int place = top; place >= 0 && place >= units - precision; place--) {
        mesh_impl_put(out, (char)('0' + mesh_impl_decimal_digit(&big, place)));
        if (place == units && point) mesh_impl_put(out, '.');
    }
    mesh_impl_put_many(out, '0', precision - units);
    if (scientific) mesh_impl_put_exponent(out, how, 'e', exponent, exponent_digits);
}

/* As in glibc, a subnormal leads with 0, and a carry may lead with 2. */
MESH_IMPL_FN void mesh_impl_put_hexadecimal(mesh_impl_text *out, const mesh_impl_conversion *how, char sign, uint64_t mantissa, int exponent) {
    int kept = 13;
    if (how->precision < 0) {
        for (; kept > 0 && mantissa % 16 == 0; kept--) mantissa /= 16;
    } else if (how->precision < kept) {
        int dropped = 4 * (kept - (int)how->precision);
        mantissa = (mantissa + (1ull << (dropped - 1)) - 1 + (mantissa >> dropped & 1)) >> dropped;
        kept = (int)how->precision;
    }
    int64_t precision = how->precision < 0 ? kept : how->precision;
    bool point = precision > 0 || how->alternate;
    int exponent_digits = mesh_impl_exponent_digits(exponent, 1);
    mesh_impl_open_field(out, how, sign, true, 1 + point + precision + 2 + exponent_digits);
    mesh_impl_put(out, (char)('0' + (mantissa >> 4 * kept)));
    if (point) mesh_impl_put(out, '.');
    mesh_impl_put_digits(out, how, mantissa, 16, kept);
    mesh_impl_put_many(out, '0', precision - kept);
    mesh_impl_put_exponent(out, how, 'p', exponent, exponent_digits);
}

MESH_IMPL_ROUTINE void mesh_impl_put_float(mesh_impl_text *out, mesh_impl_conversion *how, double x) {
    uint64_t bits = __builtin_bit_cast(uint64_t, x), mantissa = bits & ((1ull << 52) - 1);
    int biased = (int)(bits >> 52 & 0x7ff);
    char sign = bits >> 63 ? '-' : how->sign;
    if (biased == 0x7ff) {
        mesh_impl_put_bytes(out, how, sign, mantissa ? (how->capitals ? "NAN" : "nan") : (how->capitals ? "INF" : "inf"), 3);
        return;
    }
    int exponent = biased != 0 ? biased - 1023 : mantissa != 0 ? -1022 : 0;
    if (biased != 0) mantissa |= 1ull << 52;
    if (how->verb == 'a') mesh_impl_put_hexadecimal(out, how, sign, mantissa, exponent);
    else mesh_impl_put_decimal(out, how, sign, mantissa, exponent - 52);
}

#endif
