import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, describe } from "node:test";
import type { Page } from "playwright-core";
import { assertAccessible, button, editor, region, Site, shows } from "./harness";
import { choose, line, picked, retype, tab } from "./steps";

/** A teacher's chapter of one lesson, which is no exercise. */
function writeChapter(): string {
  const root = mkdtempSync(join(tmpdir(), "course-"));
  const racy = "mesh_ctx_set_u32(c, 0, mesh_ctx_thread(c));";
  const files = {
    "chapter.toml": 'title = "Our <class>"',
    "01-look/lesson.md": `+++\ntitle = "Look around"\n+++\nSee [the timeline](pane:timeline), or [begin](lesson:first-steps/a-ticket).\n\n\`\`\`c check finds=race\n${racy}\n\`\`\`\n`,
    "01-look/start/program.toml": 'name = "look"',
    "01-look/start/host.star": 'print(program("look").call())',
    "01-look/start/look.c": `#include "mesh/rt.h"
static void init(const mesh_ctx *c) {}
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) { return 1; }
MESH_PROGRAM(init, task);`,
  };
  for (const [name, text] of Object.entries(files)) {
    const path = join(root, "01-class", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  after(() => rmSync(root, { recursive: true }));
  return root;
}

const link = (page: Page, name: string | RegExp) => page.getByRole("link", { name });
const titled = (page: Page, text: string) => shows(page.getByRole("heading", { level: 1 }), text);
const graded = (page: Page, verdict: string) => shows(region(page, "Grade").getByRole("status"), verdict);

describe("the course", () => {
  const site = new Site(["--path-prefix", "/gpu", "--tutorials", writeChapter()]);
  const go = (page: Page, path: string) => page.goto(new URL(`learn${path}`, site.server.url).href);
  const FIRST = "/first-steps/a-ticket";

  site.visit("tells an answer that is right that one thread did all of it", async (page) => {
    await go(page, "/first-steps/floats-and-bytes");
    await retype(page, "MESH_CTX_FOR_STRIDED", "for (uint32_t i = 0; c->thread == 0 && i < n; i++) {");
    await retype(page, "/* TODO", "y += mesh_ctx_view_f32(c, A) * mesh_ctx_view_u8(c, X + i);");
    await button(page, "Grade").click();
    await graded(page, "Not yet");
    await shows(region(page, "Grade").locator(".message"), "thread 0 did 100% of the work");
    await assertAccessible(page);
  });

  site.visit("takes a lesson from failing through a hint to passing, and keeps that", async (page) => {
    await link(page, "Take the course").click();
    await link(page, "Start: 1.1").waitFor();
    await assertAccessible(page);
    await link(page, "Start: 1.1").click();

    await button(page, "Grade").click();
    await graded(page, "Not yet");
    const error = await region(page, "Grade").locator(".message").innerText();
    assert.match(error, /for input 1\b/);
    await button(page, "Show hint 1 of 2").click();
    await region(page, "Hint 1").waitFor();
    assert.equal(await region(page, "Hint 2").count(), 0);
    assert.equal(await region(page, "Afterwards").count(), 0);
    await assertAccessible(page);

    await retype(page, "return 0;", "return arg < 2 ? arg : arg == 65535 ? arg * arg : 0;");
    await button(page, "Grade").click();
    const random = region(page, "Grade").locator(".message").filter({ hasNotText: error });
    const message = await random.innerText();
    await button(page, "Run this input").click();
    await shows(region(page, "Findings"), message);
    const { width, height } = page.viewportSize() ?? {};
    const size = () => [document.documentElement.scrollWidth, document.documentElement.scrollHeight];
    assert.deepEqual(await page.evaluate(size), [width, height], "the columns scroll, and the page does not");

    await retype(page, "return arg <", "return arg * arg;");
    await page.keyboard.press("ControlOrMeta+Alt+Enter");
    await graded(page, "Passed");
    await region(page, "Afterwards").waitFor();

    await page.reload();
    await line(page, "return arg * arg;").waitFor();
    await region(page, "Hint 1").waitFor();
    await region(page, "Afterwards").waitFor();
    await link(page, "Contents").click();
    await shows(page.locator("main"), /1 of \d+ lessons done/);
    await link(page, /Continue: (?!1\.1 )/).waitFor();
    await page.goBack();
    await line(page, "return arg * arg;").waitFor();
  });

  site.visit("passes a CUDA lesson from the contents, and stays in its track", async (page) => {
    await go(page, "");
    await link(page, "Start: C1.1").click();
    const snippet = page.locator(".snippet");
    await shows(snippet, "hello<<<1, 4>>>();");
    await snippet.getByRole("button", { name: "Run this example" }).click();
    await shows(snippet, "I am thread 3");
    await button(page, "Grade").click();
    await graded(page, "Not yet");
    await retype(page, "// TODO", "out[threadIdx.x] = threadIdx.x * factor;");
    await button(page, "Grade").click();
    await graded(page, "Passed");
    await assertAccessible(page);

    await link(page, "1.2 Many threads").click();
    await link(page, "C1.1 A kernel and its threads").waitFor();
    await link(page, "Contents").click();
    await shows(page.locator("[data-track=cuda]"), /1 of \d+ lessons done\s*Continue: C1\.2/);
    await shows(page.locator("[data-track=mesh]"), /0 of \d+ lessons done\s*Continue: 1\.2/);
  });

  site.visit("runs, edits and resets a snippet apart from the lesson's mesh", async (page) => {
    await go(page, FIRST);
    const snippet = page.locator(".snippet").first();
    await snippet.getByRole("button", { name: "Run this example" }).click();
    await shows(snippet, "result: 40");
    await snippet.getByRole("textbox").press("ControlOrMeta+a");
    await page.keyboard.insertText("return 6 * 7;");
    await page.keyboard.press("ControlOrMeta+Enter");
    await shows(snippet, "result: 42");
    await page.locator(".guide").waitFor();
    await button(page, "Reset this example").click();
    await shows(snippet.getByRole("textbox"), "arg + 40");
  });

  site.visit("colours a comment of several lines as one, in a solution", async (page) => {
    await go(page, "/projects/hashing-pipeline");
    for (let hint = 1; hint <= 3; hint++) await button(page, `Show hint ${hint} of 3`).click();
    await button(page, "Show the solution").click();
    const classOf = (text: RegExp) => region(page, "Solution").getByText(text).getAttribute("class");
    assert.equal(await classOf(/All three warps call this/), await classOf(/Pops n chunks/));
    assert.ok(await classOf(/All three warps call this/), "a comment has a colour");
  });

  site.visit("offers the solution last, resets with an undo, and copies a lesson out", async (page) => {
    await go(page, FIRST);
    for (const name of ["Show hint 1 of 2", "Show hint 2 of 2", "Show the solution"])
      await button(page, name).click();
    await shows(region(page, "Solution").getByRole("insertion"), "return arg * arg;");
    await button(page, "Use this solution").click();
    await line(page, "return arg * arg;").waitFor();
    await assertAccessible(page);

    await choose(page, "Lesson actions", "Reset to the start");
    await line(page, "return 0;").waitFor();
    await button(page, "Undo").click();
    await tab(page, "host.star").click();
    await page.getByText("Grade uses the lesson's own host.star").waitFor();
    await tab(page, "square.c").click();

    await choose(page, "Lesson actions", "Open as my own mesh");
    await picked(page).waitFor({ state: "attached" });
    assert.equal(await picked(page).textContent(), "A ticket and its answer");
    await line(page, "return arg * arg;").waitFor();
  });

  site.visit(
    "shows a teacher's lesson on a phone, follows its links, and finishes it by going on",
    async (page) => {
      await page.setViewportSize({ width: 360, height: 700 });
      await go(page, "/class/look");
      await button(page, "Check this example").click();
      await shows(page.locator(".snippet .finding").first(), "race");
      await link(page, "the timeline").click();
      await page.waitForFunction(() => {
        const box = document.querySelector("[data-panel=timeline] .fold-body")?.getBoundingClientRect();
        return box && box.top < innerHeight;
      });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      assert.equal(await button(page, "Grade").count(), 0);
      await assertAccessible(page);

      await link(page, "begin").click();
      await titled(page, "A ticket and its answer");
      await page.goBack();
      await link(page, "Finish the track").click();
      await link(page, /Look around done/).waitFor();
      await page.getByRole("heading", { name: "Our <class>" }).waitFor();
    },
  );

  site.visit(
    "offers the contents in place of a lesson that there is not",
    async (page) => {
      await go(page, "/first-steps/absent");
      await shows(page.getByRole("alert"), 'no lesson "first-steps/absent"');
      await link(page, "Start: 1.1").click();
      await titled(page, "A ticket and its answer");
      assert.equal(await page.getByRole("alert").count(), 0);
    },
    /404/,
  );

  site.visit("follows another tab, and imports an export without losing either's work", async (page) => {
    const importFile = async (buffer: Buffer) => {
      const chooser = page.waitForEvent("filechooser");
      await button(page, "Import progress…").click();
      await (await chooser).setFiles({ name: "progress.json", mimeType: "application/json", buffer });
    };
    await go(page, "");
    const other = await page.context().newPage();
    await go(other, FIRST);
    await retype(other, "return 0;", "return arg * arg;");
    await button(other, "Grade").click();
    await link(page, /A ticket and its answer done/).waitFor();
    await other.close();
    const download = page.waitForEvent("download");
    await button(page, "Export progress").click();
    const exported = Buffer.concat(await (await (await download).createReadStream()).toArray());

    await page.evaluate(() => localStorage.clear());
    await go(page, FIRST);
    await retype(page, "return 0;", "return 5;");
    await link(page, "Contents").click();
    await importFile(Buffer.from("int main;"));
    await shows(page.getByRole("alert"), "not a file of exported progress");
    await importFile(exported);
    await link(page, /A ticket and its answer done/).click();
    await line(page, "return 5;").waitFor();
    await link(page, "Mesh Playground").click();
    await page
      .getByRole("combobox", { name: "Mesh" })
      .selectOption({ label: "A ticket and its answer (edited) (imported)" });
    await shows(editor(page), "return arg * arg;");
  });
});
