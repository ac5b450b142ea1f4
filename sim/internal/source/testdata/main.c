#include "mesh/rt.h"

#include "twice.h"

typedef struct {
    int low : 3;
    unsigned wide : 9;
    bool flag : 1;
    union {
        float f;
        uint32_t bits;
    };
} packet;

struct __attribute__((packed)) tight {
    uint8_t pad : 5;
    int32_t across : 30;
};

struct link {
    struct link *next;
    short value;
};

enum colour { RED, GREEN = -5 };

static const int FOLDED = -7;
const char *greeting = "tab\there \"and\" a tail that is too long to show";
char word[8] = "hi";
char letter = 'A';
uint8_t byte = 200;
int64_t least = INT64_MIN;
uint64_t most = UINT64_MAX;
__int128 huge = -((__int128)1 << 100);
float floats[] = {0.1f, 16777216.0f, 1e-10f, -__builtin_inff()};
double third = 1.0 / 3;
union {
    uint16_t bits;
    _Float16 value;
} half = {0xbe00};
enum colour named = GREEN, unnamed = -1;
packet sent = {-2, 300, true, {1.0f}};
struct tight tight = {1, -123456};
struct link links[2] = {{0, 1}, {0, -2}};
volatile int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
volatile int (*const row)[3] = &grid[1];
struct link *list = links;
int (*handlers[2])(const char *, ...);
void *nothing;
uint32_t large[100000] = {[17] = 42};
int hidden;

static int reads(packet p, char ch) {
    return p.low + ch; // reads
}

static int writes(packet p) {
    p.low++;
    return p.low; // writes
}

static void init(const mesh_ctx *c) { (void)c; }

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) { // entry
    MESH_SHARED(struct link, tile, 40);
    static int calls = 9;
    int hidden = FOLDED; // declaration
    for (int i = 0; i < 2; i++) {
        float arg = 1;
        hidden += twice(i) + arg; // first call
    }
    int late = twice(calls++); // second call
    return reads(sent, letter) + writes(sent) + tile[late].value; // end
}

MESH_PROGRAM(init, task);
