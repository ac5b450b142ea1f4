import assert from "node:assert/strict";
import { describe } from "node:test";
import { assertAccessible, button, region, replaceFile, Site, shows } from "./harness";

const program = (comment: string, stride: number) => `#include "mesh/rt.h"
${comment}_Alignas(128) uint32_t cells[32 * 32];
static void init(const mesh_ctx *c) {}
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    cells[${stride} * mesh_ctx_lane(c)] = arg;
    return arg + ${1000 * stride};
}
MESH_PROGRAM(init, task);
`;

describe("A pinned baseline", () => {
  const site = new Site([], { PLAYGROUND_PTXAS: "off" });

  site.visit("shows what an edit has changed, and says how to get the SASS", async (page) => {
    await replaceFile(page, "hello.c", program("", 32));
    await button(page, "Profile").click();
    await shows(region(page, "Profile"), /Bytes moved1,024 in sectors, for 128.*For registers, spills/);
    await button(page, "Pin as baseline").click();
    const changes = region(page, "Against the baseline");
    await shows(changes, "This profile is the baseline");

    await replaceFile(page, "hello.c", program("// One more line.\n", 1));
    await button(page, "Count again").click();
    const lines = changes.getByRole("table", { name: "Changes by line" });
    await lines.waitFor();
    assert.deepEqual(await lines.locator("tbody tr").allTextContents(), [
      "All lines−28",
      "6 edited cells[1 * mesh_ctx_lane(c)] = arg;−28",
    ]);
    await shows(changes.getByRole("row"), "bytes moved1,024128−896");
    // Which instructions make the address depends on the release of clang.
    await shows(changes.locator("del"), /^-?add\.s32 .*, 32000;/);
    await shows(changes.locator("ins"), /^\+?add\.s32 .*, 1000;/);

    await button(page, "PTX").click();
    await button(page, "SASS").click();
    await shows(region(page, "PTX"), "For registers, spills, occupancy and SASS");
    await assertAccessible(page);

    await button(page, "Unpin").click();
    await changes.waitFor({ state: "detached" });
  });
});
