// The type of the value before a dot in a script, as far as its text tells.

const LITERALS = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*/g;

/** The script's functions and methods, by the type that they return. */
const RESULTS = {
  program: "program",
  kernel: "kernel",
  buffer: "buffer",
  list: `list sorted reversed enumerate zip dir rand_ints rand_floats
    split rsplit splitlines keys values items`,
  array: "array read read_scratch",
  dict: "dict",
  string: `str repr chr sprintf request format join replace strip lstrip rstrip
    lower upper title capitalize removeprefix removesuffix`,
  other: "set tuple range bytes len int float sum round call publish wait counter field",
};
const PREDECLARED = new Map([
  ["args", "dict"],
  ["defines", "dict"],
  ["math", "other"],
]);
/** How far a value is followed from one variable to another. */
const MAX_ALIASES = 8;

/** `before` ends just before the dot, and `whole` is the script. It gives "other" for a type without help. */
export function receiverType(before: string, whole: string): string | undefined {
  const text = outline(before);
  return typeOf(text.slice(text.lastIndexOf("\n") + 1), [text, outline(whole)], 0);
}

/** Drops comments, and empties strings and closed brackets. A slice keeps its colon. */
function outline(script: string): string {
  const bare = script.replace(LITERALS, (text) => (text.startsWith("#") ? "" : '""'));
  const outer: string[] = [];
  let text = "";
  for (const [piece] of bare.matchAll(/[^()[\]{}]+|./g)) {
    if ("([{".includes(piece)) {
      outer.push(text + piece);
      text = "";
    } else if (")]}".includes(piece) && outer.length > 0) {
      text = outer.pop() + (piece === "]" && text.includes(":") ? ":" : "") + piece;
    } else text += piece;
  }
  return outer.join("") + text;
}

/**
 * The type of the operand that ends `line`. A variable's is that of its last assignment in the first of `texts` to have
 * one.
 */
function typeOf(line: string, texts: readonly string[], aliases: number): string | undefined {
  const operand = line.slice(-200).replace(/(\[:\])+$/, "");
  if (operand.endsWith('""')) return /\bb""$/.test(operand) ? "other" : "string";
  if (operand.endsWith("{}")) return "dict";
  if (operand.endsWith("[]")) return /[\w)\]}"]\[\]$/.test(operand) ? undefined : "list";
  const [, dot, name, call] = operand.match(/(\.?)\b([A-Za-z_]\w*)(\(\))?$/) ?? [];
  if (!name) return undefined;
  if (call) return Object.entries(RESULTS).find(([, names]) => names.split(/\s+/).includes(name))?.[0];
  if (dot || aliases === MAX_ALIASES) return undefined;

  const assignment = new RegExp(`^[ \\t]*${name}[ \\t]*=(?!=)(.*)`, "gm");
  const value = texts.map((text) => [...text.matchAll(assignment)].at(-1)?.[1]).find((found) => found);
  if (value === undefined) return PREDECLARED.get(name);
  // A sum, a repetition and a format have the type of their first operand.
  return typeOf(value.trim().split(/\s*[+*%]/)[0] ?? "", texts, aliases + 1);
}
