/* What the three programs agree on. */
#include "mesh/rt.h"

enum { CUT, HASH, STORE }; /* their slots */

/* A record of either pipe starts with the number of its chunk. Then come
 * the chunk's 32 words on the way to hash, or its digest on the way to store. */
enum { NUMBER = 0, WORDS = 4, DIGEST = 4 };

/* Byte offsets in the views, clear of the inboxes:
 * cut's file, hash's sample, store's table. */
enum { FILE_AT = 0, SAMPLE = 2048, TABLE = 2048 };

/* What one lane holds of a record:
 * the chunk's number, and its own word or the digest. */
typedef struct {
    uint32_t number, value;
} item;

/* Scrambles a word: each bit of x flips about half the bits of the result. */
static inline uint32_t mix(uint32_t x) {
    x = (x ^ x >> 16) * 0x9e3779b1u;
    x = (x ^ x >> 15) * 0x9e3779b1u;
    return x ^ x >> 16;
}
