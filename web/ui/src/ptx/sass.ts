// SASS laid out as the PTX is: each stretch under its source line.
import { formatPlace } from "../format";
import type { KernelProfile } from "../protocol";
import { heading, type Row } from "./listing";
import type { Sources } from "./sources";

export function sassListing(kernels: readonly KernelProfile[], source: Sources): Row[] {
  const rows: Row[] = [];
  for (const { name, arch, assembly } of kernels) {
    if (!assembly?.sass) continue;
    rows.push({ kind: "summary", text: `// ${name}, for sm_${arch}`, callers: [] });
    let last: string | undefined;
    for (const { text, file, line } of assembly.sass) {
      const place = file && line ? { file, line } : undefined;
      if (place && formatPlace(place) !== last)
        rows.push({ kind: "heading", text: heading(place, source), place, callers: [] });
      last = place && formatPlace(place);
      rows.push({ kind: text.endsWith(":") ? "other" : "instruction", text, place, callers: [] });
    }
  }
  return rows;
}
