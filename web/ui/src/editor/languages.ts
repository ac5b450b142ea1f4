import { type Language, StreamLanguage } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import { python } from "@codemirror/legacy-modes/mode/python";
import { toml } from "@codemirror/legacy-modes/mode/toml";

const cLanguage = StreamLanguage.define(c);

const PTX_TOKENS: [RegExp, string | null][] = [
  [/^\/\/.*/, "comment"],
  [/^"[^"]*"/, "string"],
  [/^\.[a-z]\w*(::\w+)*/, "typeName"],
  [/^%[\w.]+/, null],
  [/^\$[\w$]+/, "string"],
  [/^\d[\w.]*/, "number"],
  [/^[a-z]\w*(?=\.[a-z])|^(bra|ret|call|trap|exit)\b/, "keyword"],
  [/^[\w$]+/, null],
];

export const ptxLanguage = StreamLanguage.define({
  token(stream) {
    const found = PTX_TOKENS.find(([pattern]) => stream.match(pattern));
    if (!found) stream.next();
    return found?.[1] ?? null;
  },
  languageData: { commentTokens: { line: "//" } },
});

const BY_ENDING = new Map<string, Language>([
  [".c", cLanguage],
  [".h", cLanguage],
  [".inc", cLanguage],
  [".ptx", ptxLanguage],
  [".toml", StreamLanguage.define(toml)],
  // Starlark's syntax is a subset of Python's.
  [".star", StreamLanguage.define(python)],
]);

export function languageOf(file: string): Language | undefined {
  return BY_ENDING.get(file.slice(file.lastIndexOf(".")));
}
