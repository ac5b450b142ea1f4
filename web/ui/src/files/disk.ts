// Files from the user's disk, dropped or chosen, and files saved to it.

import { count } from "../format";
import { holdsMain } from "./cuda";
import type { Header } from "./header";
import { type Files, isIgnored } from "./names";
import { isProgramSource } from "./programs";
import { fileEntry, headerOf, plainText, unarchive } from "./txtar";

// These limits are far above a server's defaults. They only keep a wrongly chosen folder from freezing the page.
const MAX_FILES = 1024;
const MAX_MIB = 16;

/** A file, and its path from where it was picked up. */
export type Picked = readonly [path: string, file: Blob];

export interface OpenedFiles {
  files: Files;
  /** Set if the files are a mesh of their own, not additions to the open one. */
  title?: string;
  /** Set if the files came in an archive. */
  readonly header?: Header;
  /** Set if the files came in no folder or archive. */
  readonly loose?: boolean;
}

/** Shows the browser's dialog for choosing files, or a folder. */
export function chooseFiles(use: (picked: Picked[]) => void, what: "files" | "folder" = "files"): void {
  const input = document.createElement("input");
  Object.assign(input, { type: "file", multiple: true, webkitdirectory: what === "folder" });
  input.onchange = () => use(chosenFiles(input.files ?? []));
  input.click();
}

function chosenFiles(list: Iterable<File>): Picked[] {
  return [...list].map((file) => [file.webkitRelativePath || file.name, file]);
}

/** Must be called during the drop, after which the browser takes the items away. */
export async function droppedFiles(transfer: DataTransfer): Promise<Picked[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return chosenFiles(transfer.files);

  const picked: Picked[] = [];
  const visit = async (entry: FileSystemEntry): Promise<void> => {
    if (picked.length > MAX_FILES) return;
    if (entry.isFile) {
      const file = await new Promise<File>((ok, fail) => (entry as FileSystemFileEntry).file(ok, fail));
      picked.push([entry.fullPath.slice(1), file]);
      return;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    for (;;) {
      const batch = await new Promise<FileSystemEntry[]>((ok, fail) => reader.readEntries(ok, fail));
      if (batch.length === 0) return;
      for (const child of batch) if (!isIgnored(child.name + (child.isFile ? "" : "/"))) await visit(child);
    }
  };
  for (const entry of entries) await visit(entry);
  return picked;
}

/**
 * Reads the picked files. They count as a mesh if they are a folder or an archive, or include a program. Throws an
 * Error for the user.
 */
export async function readPicked(picked: readonly Picked[]): Promise<OpenedFiles> {
  const top = picked[0]?.[0].match(/^[^/]+\//)?.[0];
  const folder = top && picked.every(([path]) => path.startsWith(top)) ? top : "";
  const wanted = picked
    .map(([path, file]): Picked => [path.slice(folder.length), file])
    .filter(([path]) => !isIgnored(path));

  const [first] = wanted;
  if (!first) throw new Error("There is nothing to open: hidden files and tests folders are left out.");
  if (wanted.length > MAX_FILES || wanted.reduce((sum, [, file]) => sum + file.size, 0) > MAX_MIB * 2 ** 20)
    throw new Error(
      `The page opens at most ${count(MAX_FILES)} files and ${MAX_MIB} MiB. For more, use "playground run".`,
    );

  const bytes = async (file: Blob) => new Uint8Array(await file.arrayBuffer());
  if (wanted.length === 1 && /\.txtar$/i.test(first[0])) {
    const text = plainText(await bytes(first[1]));
    return { title: stem(first[0]), header: headerOf(text), files: unarchive(text) };
  }

  const entries = await Promise.all(wanted.map(async ([path, file]) => fileEntry(path, await bytes(file))));
  const twice = entries.find(([path], i) => entries.findIndex(([other]) => other === path) < i);
  if (twice) throw new Error(`Two of the files are ${twice[0]}. Remove or rename one of them.`);
  const program = (entries.find(([path, text]) => holdsMain(path, text) && /\.cu$/.test(path)) ??
    entries.find(([path, text]) => isProgramSource(path, text) || path.endsWith(".cu")))?.[0];
  return {
    title: folder.slice(0, -1) || (program && stem(program)),
    files: new Map(entries),
    ...(!folder && { loose: true }),
  };
}

export function download(name: string, ...contents: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(contents, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // The browser does not say when the download has read the URL, so it is revoked much later.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** "pipe/count.c" gives "pipe", and a browser's second download, "sum (1).txtar", gives "sum". */
function stem(path: string): string {
  return path.replace(/\/.*|( \(\d+\))?\.[^./]*$/, "");
}
