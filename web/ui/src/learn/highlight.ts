// Code outside an editor, in the editor's colours.
import { highlightCode } from "@lezer/highlight";
import { languageOf } from "../editor/languages";
import { syntax } from "../editor/theme";

export interface Token {
  text: string;
  /** CSS classes, whose rules CodeMirror adds when any editor is on the page. */
  classes: string;
}

/** `file` gives the language, by its ending. */
export function tokensOf(code: string, file: string): Token[] {
  const tree = languageOf(file, /\.cuh?$/.test(file))?.parser.parse(code);
  if (!tree) return [{ text: code, classes: "" }];
  const tokens: Token[] = [];
  const put = (text: string, classes = "") => tokens.push({ text, classes });
  highlightCode(code, tree, syntax, put, () => put("\n"));
  return tokens;
}

/** A whole file's tokens, line by line, since a comment may span several. */
export function linesOf(code: string, file: string): Token[][] {
  const lines: Token[][] = [[]];
  for (const { text, classes } of tokensOf(code, file)) {
    for (const [index, part] of text.split("\n").entries()) {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ text: part, classes });
    }
  }
  return lines;
}
