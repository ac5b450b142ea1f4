#include "mesh/rt.h"

enum { SPARKS = 128 };
enum { X, Y, DX, DY, FIELDS }; /* 0, 1, 2 and 3; so FIELDS is 4 */

/* Which word of the store holds this field of this spark.
 * It must be below SPARKS * FIELDS. */
static uint32_t word_of(uint32_t spark, uint32_t field) {
    return field * FIELDS + spark;
}
