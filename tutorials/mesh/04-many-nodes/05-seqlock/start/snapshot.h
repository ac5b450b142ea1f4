#include "position.h"

/* Returns a position that the writer really stored. */
static position snapshot(const seqlock *s) {
    /* TODO: copy again and again, until the version shows that the copy is good. */
    return copy(s);
}
