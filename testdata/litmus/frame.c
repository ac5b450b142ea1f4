#include "mesh/rt.h"

/* Each round has words of its own, so that only the test orders its accesses. */
enum { X, Y, Z, GATE, RESULTS, WORDS = 8 };

static void play(uint32_t test, uint32_t role, uint32_t me, uint32_t *w);

static void init(const mesh_ctx *c) { (void)c; }

/* op is 16 and up for each test. arg has the rounds, the roles, and the first role of this ticket. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t team = mesh_ctx_param(c), t = mesh_ctx_thread(c);
    uint32_t rounds = arg >> 8, roles = arg >> 4 & 15, role = (arg & 15) + t / team, me = t % team;
    mesh_view view;
    if (!mesh_ctx_peer_view(c, 0, &view) || role >= roles) return 0;
    uint32_t *w = (uint32_t *)mesh_view_ptr(view) + (op - 16) * rounds * WORDS;
    for (uint32_t round = 0; round < rounds; round++, w += WORDS) {
        if (me == 0) {
            mesh_rt_red_add(w + GATE, 1);
            while (mesh_rt_ld_relaxed(w + GATE) < roles) {}
        }
        play(op - 16, role, me, w);
    }
    return 0;
}

MESH_PROGRAM(init, task);
