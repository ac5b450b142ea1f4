import assert from "node:assert/strict";
import { describe } from "node:test";
import type { Page } from "playwright-core";
import { assertAccessible, button, editor, pick, region, Site, shows } from "./harness";
import { line, retype, run, tab } from "./steps";

/** A field of Life's, as the page shows it. */
async function field(page: Page, name: string): Promise<number> {
  const text = await region(page, "Mesh").innerText();
  return Number(text.match(new RegExp(`${name}\\s+([\\d,]+)`))?.[1]?.replaceAll(",", ""));
}

async function until(page: Page, name: string, holds: (value: number) => boolean): Promise<void> {
  while (!holds(await field(page, name))) await page.evaluate(() => new Promise(requestAnimationFrame));
}

/** Holds the game, and gives its generation and which of its cells are alive. */
async function hold(page: Page): Promise<{ generation: number; board: string }> {
  await button(page, "Pause").click();
  await button(page, "Resume").waitFor();
  return look(page);
}

async function look(page: Page): Promise<{ generation: number; board: string }> {
  // The panels are drawn a frame after the message that a test has waited for.
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const board = await page
    .getByRole("img", { name: /^Picture drawn by/ })
    .evaluate((canvas: HTMLCanvasElement) => {
      const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data;
      return [...new Uint32Array(pixels?.buffer ?? [])]
        .map((pixel) => (pixel === 0xffb0f0a0 ? "#" : "."))
        .join("");
    });
  return { generation: await field(page, "generation"), board };
}

const living = (board: string) => board.replaceAll(".", "").length;

describe("a mesh that is up", () => {
  const site = new Site();

  site.visit("takes a new rule for Life in mid-game, and is rolled back and reset", async (page) => {
    const changes = region(page, "Changes");
    await pick(page, "Life");
    await run(page, "Passed");
    await until(page, "generation", (generation) => generation > 8);
    await button(page, "PTX").click();
    const outOfDate = region(page, "PTX").getByText("Out of date");

    await tab(page, "life.c").click();
    await editor(page).focus();
    while (!(await line(page, "return around == 3").isVisible())) await page.keyboard.press("PageDown");
    await retype(page, "return around == 3", "return around == nothing;");
    await button(page, "Apply").click();
    await shows(changes, /does not compile/);
    await shows(region(page, "Findings of the edit"), /undeclared identifier 'nothing'/);
    const refusedAt = await field(page, "generation");
    await until(page, "generation", (generation) => generation > refusedAt);

    // Under the new rule nothing is born and nothing dies, so the board that it has taken over stays to be seen.
    await retype(page, "return around == nothing", "return around < 10 && world[cell];");
    // A board that had settled would not show the old rule's return, so it is scattered anew.
    await page.getByRole("textbox", { name: /^Keys for life/ }).focus();
    await page.keyboard.press("r");
    await shows(region(page, "Mesh"), /0 of 64 bytes waiting · 7 taken/);
    await hold(page);
    await outOfDate.waitFor();
    await button(page, "Apply").click();
    await shows(changes, 'Upgraded "life", which keeps its view');
    await outOfDate.waitFor({ state: "detached" });
    await shows(region(page, "PTX"), "return around < 10");
    const atUpgrade = await look(page);
    assert.ok(atUpgrade.generation > refusedAt && living(atUpgrade.board) > 50, "the game has begun again");
    await button(page, "Resume").click();
    await until(page, "generation", (generation) => generation > atUpgrade.generation + 5);
    assert.equal((await hold(page)).board, atUpgrade.board);
    assert.ok(await button(page, "Apply").isDisabled());

    await button(page, "Roll back").click();
    await shows(changes, 'Rolled "life" back');
    assert.deepEqual(await look(page), atUpgrade);
    await outOfDate.waitFor();
    assert.ok(await button(page, "Roll back").isDisabled());
    await button(page, "Resume").click();
    await until(page, "generation", (generation) => generation > atUpgrade.generation + 2);
    assert.notEqual((await hold(page)).board, atUpgrade.board, "the old rule is not back");

    await button(page, "Reset").click();
    await shows(changes, 'Reset "life"');
    const fresh = await look(page);
    assert.ok(fresh.generation <= 1 && living(fresh.board) === 0, "the game goes on");

    await button(page, "Timeline").click();
    await button(page, "Whole run").click();
    assert.equal(await page.locator(".timeline .flag").count(), 3);
    await shows(region(page, "Timeline"), /upgrade at .*rollback at .*reset at /);
    await assertAccessible(page);
  });
});
