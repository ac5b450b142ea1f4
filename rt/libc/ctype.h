/** # `<ctype.h>`
 * These know ASCII, as in the C locale. */
#ifndef MESH_LIBC_CTYPE_H
#define MESH_LIBC_CTYPE_H

#include "mesh/libc/offers.h"
#include "mesh/libc/text.h"

/** Whether a character is of a class.
 * Callers: any thread.
 * Result: 1 or 0. */
#if MESH_IMPL_OFFERS(isalpha)
MESH_IMPL_FN int isalpha(int ch) { return mesh_impl_between(mesh_impl_lower(ch), 'a', 'z'); }
#endif
#if MESH_IMPL_OFFERS(isupper)
MESH_IMPL_FN int isupper(int ch) { return mesh_impl_between(ch, 'A', 'Z'); }
#endif
#if MESH_IMPL_OFFERS(islower)
MESH_IMPL_FN int islower(int ch) { return mesh_impl_between(ch, 'a', 'z'); }
#endif
#if MESH_IMPL_OFFERS(isdigit)
MESH_IMPL_FN int isdigit(int ch) { return mesh_impl_between(ch, '0', '9'); }
#endif
#if MESH_IMPL_OFFERS(isxdigit)
MESH_IMPL_FN int isxdigit(int ch) { return mesh_impl_digit_value(ch) < 16; }
#endif
#if MESH_IMPL_OFFERS(isalnum)
MESH_IMPL_FN int isalnum(int ch) { return mesh_impl_digit_value(ch) < 36; }
#endif
#if MESH_IMPL_OFFERS(isspace)
MESH_IMPL_FN int isspace(int ch) { return mesh_impl_is_space(ch); }
#endif
#if MESH_IMPL_OFFERS(isblank)
MESH_IMPL_FN int isblank(int ch) { return ch == ' ' || ch == '\t'; }
#endif
#if MESH_IMPL_OFFERS(ispunct)
MESH_IMPL_FN int ispunct(int ch) { return mesh_impl_between(ch, '!', '~') && mesh_impl_digit_value(ch) == 36; }
#endif
#if MESH_IMPL_OFFERS(isgraph)
MESH_IMPL_FN int isgraph(int ch) { return mesh_impl_between(ch, '!', '~'); }
#endif
#if MESH_IMPL_OFFERS(isprint)
MESH_IMPL_FN int isprint(int ch) { return mesh_impl_between(ch, ' ', '~'); }
#endif
#if MESH_IMPL_OFFERS(iscntrl)
MESH_IMPL_FN int iscntrl(int ch) { return mesh_impl_between(ch, 0, 31) || ch == 127; }
#endif
#if MESH_IMPL_OFFERS(isascii)
MESH_IMPL_FN int isascii(int ch) { return mesh_impl_between(ch, 0, 127); }
#endif

/** A letter as a small one or as a capital, and anything else as it is.
 * Callers: any thread. */
#if MESH_IMPL_OFFERS(tolower)
MESH_IMPL_FN int tolower(int ch) { return mesh_impl_lower(ch); }
#endif
#if MESH_IMPL_OFFERS(toupper)
MESH_IMPL_FN int toupper(int ch) { return mesh_impl_between(ch, 'a', 'z') ? ch - ('a' - 'A') : ch; }
#endif

#endif
