import assert from "node:assert/strict";
import { describe } from "node:test";
import type { Page } from "playwright-core";
import { assertAccessible, button, editor, region, Site, shows } from "./harness";
import { MIRROR, openMesh } from "./meshes";
import { line, prints, retype, run } from "./steps";

const says = (page: Page, text: RegExp) => shows(page.getByRole("status"), text);

describe("Check", () => {
  const site = new Site();

  site.visit(
    "finds a race that a run hides, shows both sides, replays it, and passes the fix",
    async (page) => {
      await openMesh(page, site.server.url, MIRROR);
      await run(page, "Passed");

      await button(page, "Check").click();
      await says(page, /Failed 1 error in 8 schedules/);
      const findings = region(page, "Findings");
      await findings
        .getByRole("img", { name: /^Two warps of one node use shared memory.*Nothing orders them/ })
        .waitFor();
      await shows(findings, /\d+ more like it/);
      const letters = [];
      for (const [text, does] of [
        ["(cells, t, arg)", "writes"],
        ["(cells, 63 - t)", "reads"],
      ] as const) {
        const tag = (await line(page, text).locator(".party-tag").getAttribute("data-text")) ?? "";
        assert.match(tag, new RegExp(`^[AB] ${does}$`));
        await shows(findings.locator(".party", { hasText: new RegExp(`^${tag[0]} .* ${does} `) }), text);
        letters.push(tag[0]);
      }
      assert.deepEqual(letters.sort(), ["A", "B"]);
      await prints(page, "answered 7");
      assert.equal(await region(page, "Time").count(), 0, "a check has no record to wind back");
      await assertAccessible(page);

      const replay = findings.getByRole("button", { name: "Replay schedule" });
      const schedule = (await replay.innerText()).replace("Replay ", "");
      const before = await findings.innerText();
      await replay.click();
      await says(page, new RegExp(`Failed 1 error in ${schedule}$`));
      await findings.locator(".race svg").waitFor();
      assert.equal(await findings.innerText(), before);

      await retype(page, "// wait here", "mesh_ctx_block_barrier(c); // both warps");
      await page.keyboard.press("ControlOrMeta+Shift+Enter");
      await says(page, /No errors in 8 schedules/);
      await shows(region(page, "Check"), "No races");
      assert.equal(await editor(page).locator(".party-tag").count(), 0);

      await button(page, "Number of schedules").click();
      await page.getByRole("menuitemradio", { name: "Check 1 schedule" }).click();
      await says(page, /No errors in schedule 0/);
    },
  );
});
