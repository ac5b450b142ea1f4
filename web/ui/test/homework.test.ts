import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { writeHandIn } from "../src/files/handIn";
import type { Lesson } from "../src/protocol";
import { budgetFor } from "../src/state/lesson";
import { newRun } from "../src/state/run";

test("a hand-in is the file that learn grade is tested on", () => {
  const files = new Map([
    ["extra.h", "// extra\n"],
    ["host.star", "pass\n"],
    ["sum.c", "// mine\n"],
  ]);
  const fixture = readFileSync("../../cmd/playground/internal/handin/testdata/hand-in-v1.txtar", "utf8");
  assert.equal(writeHandIn({ id: "week-1/sum", title: "A sum", name: "sum" }, files), fixture);
});

test("a profile is held to the budget only if it is of a case that is", () => {
  const budget = { barriers: 1 };
  const cases = [
    { name: "small", points: 1 },
    { name: "fast", points: 1, budget: true },
  ];
  const of = (args?: Record<string, string>) =>
    budgetFor({ budget, cases } as Lesson, newRun(1, { kind: "profile", args }));
  assert.deepEqual([of(), of({ case: "small" }), of({ case: "fast" })], [undefined, undefined, budget]);
  assert.equal(budgetFor({ budget } as Lesson), budget);
});
