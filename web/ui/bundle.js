// Builds ../dist, which the server embeds. With --check, it only compares.
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { build } from "esbuild";

const dist = "../dist";

const { outputFiles, metafile } = await build({
  entryPoints: { app: "src/main.tsx", style: "src/styles/index.css", icon: "src/icon.svg" },
  outdir: dist,
  bundle: true,
  minify: true,
  format: "esm",
  // The course, the debugger, the profiler, the accesses, the PTX and CUDA panes and the Vim keys load on demand.
  splitting: true,
  target: "es2022",
  loader: { ".svg": "copy" },
  legalComments: "none",
  banner: { js: "/* The licences of the bundled packages are in licences.txt, beside this file. */" },
  metafile: true,
  write: false,
});

async function licences() {
  const folders = Object.keys(metafile.inputs).flatMap(
    (input) => input.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  const notice = async (folder) =>
    `${folder.slice("node_modules/".length)}\n\n${await readFile(`${folder}/LICENSE`, "utf8")}`;
  return (await Promise.all([...new Set(folders)].sort().map(notice))).join("\n\n");
}

const files = new Map(outputFiles.map((file) => [basename(file.path), file.text]));
files.set("licences.txt", await licences());

if (process.argv.includes("--check")) {
  const committed = await readdir(dist);
  for (const name of new Set([...committed, ...files.keys()])) {
    if (!committed.includes(name) || files.get(name) !== (await readFile(`${dist}/${name}`, "utf8"))) {
      console.error(`web/dist/${name} is stale: run "make bundle", and commit web/dist`);
      process.exitCode = 1;
    }
  }
} else {
  await rm(dist, { recursive: true, force: true });
  await mkdir(dist);
  for (const [name, text] of files) await writeFile(`${dist}/${name}`, text);
}
