import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { describe } from "node:test";
import { Disk } from "./disk";
import { assertAccessible, BINARY, button, region, Site, shows } from "./harness";
import { retype, tab } from "./steps";

const COURSE = resolve("../../cmd/playground/testdata/homework");

describe("homework", () => {
  const site = new Site(["--tutorials", COURSE]);
  const disk = new Disk();

  site.visit(
    "gives points for each case, repeats one with the lesson's script, and hands in",
    async (page) => {
      await page.goto(new URL("learn/week-1/squares", site.server.url).href);
      await retype(
        page,
        "/* TODO",
        "if (c->thread == 0) mesh_ctx_set_u32(c, 0, mesh_ctx_view_u32(c, 0) * mesh_ctx_view_u32(c, 0));",
      );
      await tab(page, "host.star").click();
      await retype(page, "expect(", "pass");
      await button(page, "Grade").click();

      const grade = region(page, "Grade");
      await shows(grade.getByRole("status"), "1 of 10 points");
      const cases = grade.getByRole("listitem");
      await shows(cases.nth(0), /one number.*1 of 1.*Warp instructions: \d+/);
      await shows(cases.nth(2), /many numbers.*hidden.*0 of 6.*a result is wrong/);
      assert.equal(await cases.nth(2).getByRole("button").count(), 0);
      await assertAccessible(page);

      const message = await cases.nth(1).locator(".message").innerText();
      await button(page, "Run this input").click();
      await shows(region(page, "Findings"), message);

      const downloading = page.waitForEvent("download");
      await button(page, "Hand in").click();
      const download = await downloading;
      const path = disk.path(download.suggestedFilename());
      await download.saveAs(path);
      const graded = (lesson: string) =>
        spawnSync(BINARY, ["learn", "grade", lesson, path, "--tutorials", COURSE], { encoding: "utf8" })
          .stdout;
      assert.match(graded("week-1/squares"), /failed: .*, 1 of 10 points/);
      assert.match(graded("first-steps/a-ticket"), /handed in for the lesson "week-1\/squares"/);
    },
  );
});
