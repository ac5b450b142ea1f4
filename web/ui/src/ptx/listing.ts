// PTX laid out for reading: each stretch under its source line, and what the user did not write folded away.
import type { Files } from "../files/names";
import { formatPlace, plural } from "../format";
import type { Place } from "../protocol";
import { placeMoved } from "./moved";
import { isInstruction, parsePtx, type Statement } from "./parse";
import { NODE_LOOP, type Sources } from "./sources";

export interface Row extends Statement {
  /** A heading quotes a source line, and a summary stands for the `folds` rows after it. */
  readonly kind: "heading" | "summary" | "instruction" | "other";
  readonly folds?: number;
}

const NO_LINE = "no source line";
const QUOTED_CHARACTERS = 160;

/** `source` has the files that the PTX was compiled from. */
export function listing(ptx: string, source: Sources): Row[] {
  const rows: Row[] = [];
  // A stray instruction was most likely hoisted from elsewhere, so it must not count towards a line or a call.
  const isLineless = ({ stray, place }: Statement) => stray && place && source.callAt(place) !== NODE_LOOP;
  const callOf = (statement: Statement) => (isLineless(statement) ? NO_LINE : source.callAt(statement.place));
  // Two inlined copies of one line belong to different calls.
  const lineOf = ({ place, callers }: Statement) =>
    place &&
    [place, ...callers.filter((caller) => source.callAt(caller) !== NODE_LOOP)].map(formatPlace).join();
  const code = (statements: readonly Statement[], call?: string) => {
    for (const statement of statements) {
      const { text, at, place, callers, moved } = statement;
      if (isLineless(statement)) {
        rows.push({ kind: "instruction", text: `${text}  // ${NO_LINE}`, at, callers: [] });
        continue;
      }
      // All user code is inlined into the node loop, so that caller is left out.
      const calls = callers.filter((caller) => source.callAt(caller) !== NODE_LOOP);
      const kind = isInstruction(text) ? "instruction" : "other";
      const comment = kind === "instruction" && [call, moved && "moved here"].filter(Boolean).join(", ");
      rows.push({ kind, text: comment ? `${text}  // ${comment}` : text, at, place, callers: calls, moved });
    }
  };
  const fold = (title: string, statements: readonly Statement[], indent = "") => {
    const instructions = statements.filter(({ text }) => isInstruction(text)).length;
    const size = instructions > 0 ? plural(instructions, "instruction") : plural(statements.length, "line");
    const at = rows.length;
    code(statements);
    const text = `${indent}// ${title}: ${size}`;
    rows.splice(at, 0, {
      callers: [],
      ...rows[at],
      kind: "summary",
      text,
      at: undefined,
      folds: statements.length,
    });
  };

  for (const { name, statements } of parsePtx(ptx)) {
    if (!statements.some(({ place }) => place)) {
      if (/\.entry\b/.test(statements[0]?.text ?? "")) code(statements);
      else fold(name === undefined ? "declarations" : `the function ${name}`, statements);
      continue;
    }
    for (const ofLine of runs(placeMoved(statements, source), lineOf)) {
      const at = rows.length;
      for (const stretch of runs(ofLine, callOf)) {
        const call = callOf(stretch[0]);
        if (!call) code(stretch);
        else if (stretch.filter(({ text }) => isInstruction(text)).length < 2) code(stretch, call);
        else fold(call === NODE_LOOP ? "the node loop" : call, stretch, "    ");
      }
      const { place } = ofLine[0];
      const callers = rows.at(-1)?.callers ?? [];
      if (place) rows.splice(at, 0, { kind: "heading", text: heading(place, source), place, callers });
    }
  }
  return rows;
}

export function heading(place: Place, source: Sources): string {
  return `// ${formatPlace(place)}  ${source.line(place).trim().slice(0, QUOTED_CHARACTERS)}`;
}

/** Whether a row was made for a source line, or for a function that the line calls. */
export function comesFrom({ place, callers }: Row, { file, line }: Place): boolean {
  return [place, ...callers].some((each) => each?.file === file && each.line === line);
}

/** What a line of C gives, in words. */
export function describeLine(rows: readonly Row[], source: Sources, place: Place): string {
  const count = rows.filter((row) => row.kind === "instruction" && comesFrom(row, place)).length;
  if (count > 0) return `Line ${place.line} gives ${plural(count, "instruction")}`;
  const within = source.definitionAt(place);
  const isStatement = within && within.first < place.line && /\w/.test(source.code(place));
  return isStatement
    ? `Line ${place.line} has no instructions: it needs none, or was merged into other lines`
    : `Line ${place.line} has no instructions. Click a statement, or a line here`;
}

/** Whether the PTX of one set of files may differ from that of another. */
export function isStale(compiled: Files, now: Files): boolean {
  const paths = [...compiled.keys(), ...now.keys()];
  return paths.some((path) => !path.endsWith(".star") && compiled.get(path) !== now.get(path));
}

/** Cuts a list wherever the key changes. */
function runs<T>(list: readonly T[], keyOf: (item: T) => string | undefined): [T, ...T[]][] {
  const all: [T, ...T[]][] = [];
  for (const item of list) {
    const last = all.at(-1);
    if (last && keyOf(last[0]) === keyOf(item)) last.push(item);
    else all.push([item]);
  }
  return all;
}
