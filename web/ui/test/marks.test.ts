import assert from "node:assert/strict";
import { test } from "node:test";
import { forEachDiagnostic } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { markFindings, positionOf } from "../src/editor/marks";
import { partyTags, tagParties } from "../src/editor/tags";
import type { Finding, Place } from "../src/protocol";
import { HOST, race, thread } from "./findings";

const blank = EditorState.create({ doc: 'int a\n    f("é", oops);' });

function finding(place: Partial<Place>): Finding {
  return { kind: "compile", severity: "error", message: "", related: [], file: "a.c", line: 0, ...place };
}

function marked(...findings: Finding[]): EditorState {
  return blank.update(markFindings(blank, "a.c", findings)).state;
}

const cases: [string, Partial<Place>, string[]][] = [
  ["a line is marked from its first word", { line: 2 }, ['f("é", oops);']],
  ["a column counts bytes", { line: 2, column: 13 }, ["oops);"]],
  ["a column past the end marks the last character", { line: 1, column: 6 }, ["a"]],
  ["a line past the end marks the last line", { line: 9 }, ['f("é", oops);']],
  ["an unknown line marks nothing", {}, []],
  ["another file's line marks nothing", { file: "b.c", line: 1 }, []],
];
for (const [name, place, want] of cases) {
  test(name, () => {
    const got: string[] = [];
    forEachDiagnostic(marked(finding(place)), (_, from, to) => got.push(blank.sliceDoc(from, to)));
    assert.deepEqual(got, want);
  });
}

test("a jump follows its line through later edits", () => {
  const target = finding({ line: 2 });
  const edited = marked(target).update({ changes: { from: 0, insert: "\n\n" } }).state;
  assert.equal(edited.doc.lineAt(positionOf(edited, target)).number, 4);
});

test("both lines of a race are errors, each in its side's colour", () => {
  const got: unknown[] = [];
  forEachDiagnostic(marked(race()), ({ severity, markClass }) => got.push([severity, markClass]));
  assert.deepEqual(got, [
    ["error", "side-1"],
    ["error", "side-0"],
  ]);
});

test("each line of a race in this file gets a tag, which follows edits", () => {
  const start = EditorState.create({ doc: blank.doc, extensions: partyTags });
  const tagged = (found: Finding, file: string) => {
    const marked = start.update(tagParties(start, file, [found])).state;
    const edited = marked.update({ changes: { from: 0, insert: "\n" } }).state;
    const lines: number[] = [];
    edited
      .field(partyTags)
      .between(0, edited.doc.length, (at) => void lines.push(edited.doc.lineAt(at).number));
    return lines;
  };
  assert.deepEqual(tagged(race(), "a.c"), [2, 3]);
  assert.deepEqual(tagged(race(thread(), HOST), "a.c"), [3]);
  assert.deepEqual(tagged(race(thread(), HOST), "host.star"), [2]);
});
