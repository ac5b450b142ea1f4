#include "mesh/rt.h"

enum { OP_RANK = 10, OP_TILE = 11, OP_MERGE = 12 };
enum { TILE = 64 }; /* keys, and also threads */

/* The host writes these words before each round of tickets: the number of keys,
 * the length of a run, and the byte offsets of the arrays to read and to write. */
enum { N = 0, WIDTH = 4, FROM = 8, TO = 12 };

static uint32_t key_at(const mesh_ctx *c, uint32_t i) {
    return mesh_ctx_view_u32(c, mesh_ctx_view_u32(c, FROM) + 4 * i);
}

static void put_key(const mesh_ctx *c, uint32_t i, uint32_t key) {
    mesh_ctx_set_u32(c, mesh_ctx_view_u32(c, TO) + 4 * i, key);
}

static uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* Sorts the keys from first up to first + TILE, or up to n if that comes sooner. */
static void sort_tile(const mesh_ctx *c, uint32_t first, uint32_t n) {
    MESH_SHARED(uint32_t, tile, TILE);
    uint32_t t = mesh_ctx_thread(c), len = smaller(TILE, n - first);
    if (t < len) tile[t] = key_at(c, first + t);
    mesh_ctx_block_barrier(c);

    if (t >= len) return;
    uint32_t key = tile[t], place = 0;
    for (uint32_t j = 0; j < len; j++)
        place += tile[j] < key || (tile[j] == key && j < t);
    put_key(c, first + place, key);
}

/* The keys from lo up to hi are sorted.
 * Counts those below key, and with ties also those equal to it. */
static uint32_t rank(const mesh_ctx *c, uint32_t lo, uint32_t hi, uint32_t key,
                     bool ties) {
    uint32_t start = lo;
    while (lo < hi) {
        uint32_t middle = (lo + hi) / 2, other = key_at(c, middle);
        if (other < key || (ties && other == key)) lo = middle + 1;
        else hi = middle;
    }
    return lo - start;
}

/* Moves key i to its place in the merger of its run with the partner run. */
static void merge(const mesh_ctx *c, uint32_t i, uint32_t width, uint32_t n) {
    uint32_t left = i - i % (2 * width);
    uint32_t right = smaller(left + width, n), end = smaller(right + width, n);
    uint32_t key = key_at(c, i);
    /* no full pair, so nothing to merge */
    if (end - left < 2 * width) put_key(c, i, key);
    else if (i < right) put_key(c, i + rank(c, right, end, key, false), key);
    else put_key(c, i - width + rank(c, left, right, key, true), key);
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t n = mesh_ctx_view_u32(c, N), i = TILE * arg + mesh_ctx_thread(c);
    switch (op) {
    case OP_TILE: /* arg is the number of a tile */
        sort_tile(c, TILE * arg, n);
        return 0;
    case OP_RANK: /* lets the script try step 2 alone: arg is 2 * key + ties */
        return rank(c, 1, n, arg / 2, arg % 2);
    case OP_MERGE:
        if (i < n) merge(c, i, mesh_ctx_view_u32(c, WIDTH), n);
        return 0;
    }
    return MESH_R_BAD_OP;
}

MESH_PROGRAM(init, task);
