import assert from "node:assert/strict";
import { describe } from "node:test";
import { assertAccessible, button, region, replaceFile, Site, shows } from "./harness";

const source = (guard: string, to: string) => `#include "mesh/rt.h"
static void init(const mesh_ctx *c) {}
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t t = mesh_ctx_thread(c), x = mesh_ctx_view_u32(c, 4 * t);
    if (${guard}) mesh_ctx_set_u32(c, ${to}, t == 3 ? x : x + arg);
    return 0;
}
MESH_PROGRAM(init, task);`;

describe("the picture of a run's accesses", () => {
  const site = new Site();

  site.visit("goes from a failed grade to the wrong elements, their threads and a fault", async (page) => {
    await page.goto(new URL("learn/first-steps/the-view", site.server.url).href);
    await replaceFile(page, "add.c", source("t < 30", "128 + 4 * t"));
    await button(page, "Grade").click();
    await button(page, "Accesses").click();

    const picked = region(page, "Picked");
    await shows(picked, /OUT\[3\] It holds 30, and should hold 35\.thread 3 writes 30add\.c:5/);
    await button(page, "2 never written").click();
    await shows(picked, "OUT[30] No thread wrote it. It still holds 9999, and should hold 305.");
    await assertAccessible(page);

    await page.getByRole("option", { name: "thread 4", exact: true }).click();
    await page.keyboard.press("ArrowRight");
    await shows(picked, /Thread 5 reads IN\[5\] = 50add\.c:4writes OUT\[5\] = 55/);
    assert.equal(await page.locator(".arrows path").count(), 2);

    await page.getByRole("textbox", { name: "Row width of OUT" }).fill("5");
    await page.getByRole("listbox", { name: "Elements of OUT" }).focus();
    await page.keyboard.press("Home");
    await page.keyboard.press("ArrowDown");
    await shows(picked, /^OUT\[5\]/);

    await replaceFile(page, "add.c", source("t == 7", "1 << 20"));
    await button(page, "Draw again").click();
    await shows(picked, /view at byte 1048576 It lies past the end of view\.thread 7 tries to use it/);
  });
});
