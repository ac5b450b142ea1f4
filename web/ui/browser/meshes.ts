// Meshes for the tests of the panels, and for the measure of their speed.
import type { Page } from "playwright-core";

export type Files = Record<string, string>;

/** Shares the files, and opens the link with those panes. */
export async function openMesh(page: Page, root: URL, files: Files, panes: object = {}): Promise<void> {
  const body = JSON.stringify({ name: "mesh", files, view: { v: 1, panes } });
  const response = await fetch(new URL("api/v1/shares", root), { method: "POST", body });
  if (!response.ok) throw new Error(await response.text());
  const { path } = (await response.json()) as { path: string };
  await page.goto(new URL(path, root).href);
}

const STAGE = `#include "mesh/rt.h"

static void fill(mesh_view record, void *n) { mesh_view_set_u32(record, 0, *(uint32_t *)n); }
static void take(mesh_view record, void *n) { *(uint32_t *)n = mesh_view_u32(record, 0); }

static void init(const mesh_ctx *c) { (void)c; }

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    (void)op;
    uint32_t n = mesh_ctx_ticket(c), next = mesh_ctx_param(c);
    bool got = next == 1 || mesh_ctx_pop_with(c, take, &n) != MESH_PIPE_NONE;
    bool sent = got && next != 0 && mesh_ctx_push_with(c, next, fill, &n) != MESH_PIPE_NONE;
    if (mesh_ctx_leader(c)) {
        mesh_ctx_count(c, 0, got);
        mesh_ctx_count(c, 1, sent);
    }
    return n + arg;
}

MESH_PROGRAM(init, task);
`;

/** Programs p00, p01 and so on, each of which passes numbers to the next, 60 batches a second, until stopped. */
export function chain(length: number): Files {
  const name = (i: number) => `p${String(i).padStart(2, "0")}`;
  const files: Files = { "stage.h": STAGE, "host.star": "sleep(50)\n" };
  for (let i = 0; i < length; i++) {
    files[`${name(i)}/main.c`] = '#include "../stage.h"\n';
    files[`${name(i)}/program.toml`] = [
      `nodes = ${1 + (i % 4)}\nfanout = ${2 + (i % 3)}`,
      'policy = "periodic"\nhz = 60\nautostart = true\ncounters = ["taken", "passed"]',
      i > 0 ? 'inbox = "0:16:4"' : "",
      i < length - 1 ? `param = ${i + 1}\nfeeds = ["${name(i + 1)}"]` : "",
    ].join("\n");
  }
  return files;
}

/** Each thread reads what its mirror image in the other warp writes. The script does not look at it, so a run passes. */
export const MIRROR = {
  "program.toml": 'name = "mirror"\nwarps = 2\nshared_bytes = 256\n',
  "mirror.c": `#include "mesh/rt.h"

static void init(const mesh_ctx *c) { (void)c; }

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    (void)op;
    uint32_t t = mesh_ctx_thread(c);
    mesh_shared cells;
    if (!mesh_ctx_shared(c, 0, 64, 4, &cells)) return 0;
    mesh_shared_set_u32(cells, t, 0);
    mesh_ctx_block_barrier(c);
    mesh_shared_set_u32(cells, t, arg);
    // wait here
    uint32_t seen = mesh_shared_get_u32(cells, 63 - t);
    mesh_ctx_set_u32(c, 4 * t, seen);
    return arg;
}

MESH_PROGRAM(init, task);
`,
  "host.star": 'print("answered", program("mirror").call(OP_TASK, 7))\n',
};
