/* Makes the mistake that its argument names. */
#include "mesh/check.h"
#include "mesh/rt.h"

static const char *mistake;

static bool is(const char *name) { return strcmp(mistake, name) == 0; }

static void init(const mesh_ctx *c) { (void)c; }

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (is("trap") && c->thread == 33) mesh_rt_trap();
    if (is("barrier") && c->thread != 5) mesh_ctx_block_barrier(c);
    if (is("two-shuffles")) return c->lane < 16 ? mesh_rt_shfl_up(arg, 1) : mesh_rt_shfl_down(arg, 1);
    if (is("shuffle-as-barrier")) {
        mesh_ctx_set_u32(c, 4 * c->thread, op);
        return mesh_ctx_view_u32(c, 4 * mesh_rt_shfl_bfly(c->thread, 1 & mesh_rt_ballot(true)));
    }
    if (is("relaxed-flag")) {
        /* Not in the flag's eight bytes, where polling can push the write out of ThreadSanitizer's memory. */
        if (c->thread == 32) mesh_ctx_set_u32(c, 8, 1), mesh_rt_st_relaxed(c->view.base, 1);
        while (c->thread == 0 && !mesh_rt_ld_acquire(c->view.base)) mesh_rt_nanosleep(100);
        return c->thread == 0 ? mesh_ctx_view_u32(c, 8) : 0;
    }
    if (is("past-shared")) {
        MESH_SHARED(uint32_t, cells, 63);
        cells[c->thread] = 1;
    }
    return 0;
}

MESH_PROGRAM(init, task);

int main(int argc, char **argv) {
    mistake = argv[argc - 1];
    uint8_t *mb = mesh_sim_mailbox();
    mesh_sim_prog prog = {.name = "p", .view_bytes = 4096, .warps = 2};
    mesh_sim_install(mb, is("slot") ? 32 : 0, &prog);
    if (is("inbox")) mesh_sim_inbox(mb, 0, 4000, 8, 16, NULL);
    if (is("outside")) mesh_rt_bar_sync();
    mesh_sim_launch *launch = mesh_sim_launch_prog(mb, 0, &prog, mesh_main);
    mesh_sim_call(mb, 0, MESH_OP_TASK, 0);
    mesh_sim_halt(mb, 0, launch);
    mesh_sim_mailbox_free(mb);
    if (is("checks")) {
        CHECK(1 + 1 == 3);
        CHECK_U(1ull << 32, 0);
        CHECK_I(-2, 2);
        CHECK_S("a", NULL);
        CHECK_F32_BITS(-0.0f, 0.0f);
        CHECK_S("a", "a");
    }
    return mesh_check_done();
}
