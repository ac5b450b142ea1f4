import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe } from "node:test";
import { Disk, drop, playgroundRun } from "./disk";
import { assertAccessible, button, editor, region, Site, shows } from "./harness";
import { run, share, tab } from "./steps";

const SCRIPT = 'write_file("out/twice.bin", read_file("in.bin") * 2)\n';

describe("data files", () => {
  const site = new Site();
  const disk = new Disk();

  site.visit("come in by a drop, survive a share and an archive, and go out as downloads", async (page) => {
    // Every byte is among them, and twice as many take two parts.
    const data = Uint8Array.from({ length: 140_001 }, (_, i) => (i * 7) % 256);
    const twice = Buffer.concat([data, data]);
    await drop(page, await disk.write("in.bin", data));
    await tab(page, "in.bin.base64").waitFor();
    await drop(page, await disk.write("host.star", SCRIPT));
    await shows(editor(page), "write_file");

    await page.goto(await share(page));
    await run(page, "Passed");
    await shows(region(page, "Files"), "280,002 bytes");
    await assertAccessible(page);
    const downloading = page.waitForEvent("download");
    await button(page, "Download out/twice.bin").click();
    const download = await downloading;
    assert.equal(download.suggestedFilename(), "out-twice.bin");
    assert.ok(twice.equals(await readFile(await download.path())), "the download differs");

    await playgroundRun(await disk.download(page), "--out", disk.path("saved"));
    assert.ok(twice.equals(await readFile(disk.path("saved/out/twice.bin"))), "the archive's file differs");
  });
});
