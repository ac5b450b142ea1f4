// The files that a script writes, which arrive in parts.
import type { FilePart } from "../protocol";

export interface WrittenFile {
  readonly size: number;
  readonly received: number;
  /** In base64. They are decoded only for a download. */
  readonly parts: readonly string[];
}

export function isWhole({ size, received }: WrittenFile): boolean {
  return received === size;
}

export function withParts(
  files: ReadonlyMap<string, WrittenFile>,
  parts: readonly FilePart[],
): ReadonlyMap<string, WrittenFile> {
  if (parts.length === 0) return files;
  const next = new Map(files);
  for (const { name, size, offset, data } of parts) {
    const earlier = offset === 0 ? undefined : next.get(name);
    next.set(name, {
      size,
      received: (earlier?.received ?? 0) + decodedLength(data),
      parts: [...(earlier?.parts ?? []), data],
    });
  }
  return next;
}

function decodedLength(base64: string): number {
  const padding = base64.endsWith("==") ? 2 : Number(base64.endsWith("="));
  return (base64.length / 4) * 3 - padding;
}
