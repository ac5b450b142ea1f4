// PTX laid out for reading: each stretch under its source line, and what the user did not write folded away.
import { type Files, isSource } from "../files/names";
import { address, plural } from "../format";
import type { Place } from "../protocol";
import { isInstruction, parsePtx, type Statement } from "./parse";

export interface Row extends Statement {
  /** A heading quotes a source line, and a summary stands for the `folds` rows after it. */
  readonly kind: "heading" | "summary" | "instruction" | "other";
  readonly folds?: number;
}

const NODE_LOOP = "MESH_PROGRAM";
const KEYWORDS = ["if", "for", "while", "switch", "return", "sizeof", "asm", "__asm__"];
const QUOTED_CHARACTERS = 160;

/** `files` are those that the PTX was compiled from. */
export function listing(ptx: string, files: Files): Row[] {
  const source = new Sources(files);
  const rows: Row[] = [];
  // Stray code is mostly hoisted from elsewhere, so it must not count towards a line or a call.
  const isLineless = ({ stray, place }: Statement) => stray && place && source.callAt(place) !== NODE_LOOP;
  const callOf = (statement: Statement) =>
    isLineless(statement) ? undefined : source.callAt(statement.place);
  const code = (statements: readonly Statement[], note = "") => {
    for (const statement of statements) {
      const { text, at, place, callers } = statement;
      if (isLineless(statement)) {
        rows.push({ kind: "instruction", text: `${text}  // no source line`, at, callers: [] });
        continue;
      }
      // Everything is inlined into the node loop, so that says nothing.
      const calls = callers.filter((caller) => source.callAt(caller) !== NODE_LOOP);
      const kind = isInstruction(text) ? "instruction" : "other";
      rows.push({ kind, text: kind === "instruction" ? text + note : text, at, place, callers: calls });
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
      if (name === "mesh_main") code(statements);
      else fold(name === undefined ? "declarations" : `the function ${name}`, statements);
      continue;
    }
    for (const ofLine of runs(statements, ({ place }) => place && address(place))) {
      const at = rows.length;
      for (const stretch of runs(ofLine, callOf)) {
        const call = callOf(stretch[0]);
        if (!call) code(stretch);
        else if (stretch.filter(({ text }) => isInstruction(text)).length < 2) code(stretch, `  // ${call}`);
        else fold(call === NODE_LOOP ? "the node loop" : call, stretch, "    ");
      }
      const { place } = ofLine[0];
      const callers = rows.at(-1)?.callers ?? [];
      const text = place && `// ${address(place)}  ${source.line(place).trim().slice(0, QUOTED_CHARACTERS)}`;
      if (text) rows.splice(at, 0, { kind: "heading", text, place, callers });
    }
  }
  return rows;
}

/** Whether a row was made for a source line, or for a function that the line calls. */
export function comesFrom({ place, callers }: Row, { file, line }: Place): boolean {
  return [place, ...callers].some((each) => each?.file === file && each.line === line);
}

/** Whether the PTX of one set of files may differ from that of another. */
export function isStale(compiled: Files, now: Files): boolean {
  const paths = [...compiled.keys(), ...now.keys()];
  return paths.some((path) => !path.endsWith(".star") && compiled.get(path) !== now.get(path));
}

class Sources {
  readonly #lines = new Map<string, string[]>();
  readonly #calls = new WeakMap<Place, string | undefined>();
  /** Names before a parenthesis that are not the API's: keywords, and the user's functions and macros. */
  readonly #own = new Set(KEYWORDS);

  constructor(files: Files) {
    for (const [path, text] of files) {
      this.#lines.set(path, text.split("\n"));
      if (!isSource(path)) continue;
      for (const [, macro, name] of text.matchAll(/#\s*define\s+(\w+)|\b(\w+)\s*\([^;{}()]*\)\s*\{/g))
        this.#own.add(macro ?? name ?? "");
    }
  }

  line({ file, line }: Place): string {
    return this.#lines.get(file)?.[line - 1] ?? "";
  }

  /** The runtime has no lines of its own: clang gives its code the place where the user called it. */
  callAt(place?: Place): string | undefined {
    if (!place) return undefined;
    if (!this.#calls.has(place)) {
      const bytes = new TextEncoder().encode(this.line(place)).subarray(Math.max((place.column ?? 0) - 1, 0));
      const name = new TextDecoder().decode(bytes).match(/^\s*([A-Za-z_]\w*)\s*\(/)?.[1];
      this.#calls.set(place, name && !this.#own.has(name) ? name : undefined);
    }
    return this.#calls.get(place);
  }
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
