#include "mesh/rt.h"

/* A long calculation, which stands for any costly work. */
static uint32_t scramble(uint32_t key) {
    for (uint32_t round = 0; round < 300; round++) {
        key = (key ^ key >> 13) * 1664525 + 1;
    }
    return key;
}
