// The file that Hand in downloads: an ordinary archive, whose comment also names its lesson. `learn grade` reads it.
import type { Lesson } from "../protocol";
import { writeHeader } from "./header";
import type { Files } from "./names";
import { archive } from "./txtar";

const VERSION = 1;

export function writeHandIn(
  { id, title, name }: Pick<Lesson, "id" | "title" | "name">,
  files: Files,
): string {
  const stamp = `hand-in ${JSON.stringify({ v: VERSION, lesson: id })}\n`;
  return writeHeader({ title, name }) + stamp + archive(files);
}
