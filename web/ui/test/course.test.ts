import assert from "node:assert/strict";
import { test } from "node:test";
import { readCourseAddress } from "../src/controller/address";
import type { Message } from "../src/messages";
import type { Finding, Lesson } from "../src/protocol";
import { type Action, initialState, marks, reduce } from "../src/state/app";
import {
  type CourseAction,
  type CourseState,
  lastAfterImport,
  lessonToContinue,
  neighboursOf,
  progressOf,
  reduceCourse,
} from "../src/state/course";
import { changedFixed, hasPassed, readDiff, solutionFor, sortImported, startOf } from "../src/state/lesson";

const heading = (id: string) => ({ id, number: "", title: id, exercise: true });
const chapter = (id: string, ...names: string[]) => ({
  id,
  track: id === "c" ? "other" : "main",
  number: id,
  title: id,
  summary: "",
  lessons: names.map((name) => heading(`${id}/${name}`)),
});
const lesson: Lesson = {
  ...heading("a/two"),
  html: "",
  hints: ["one", "two"],
  snippets: [],
  name: "two",
  start: { "two.c": "start", "util.h": "util", "host.star": "script" },
  file: "two.c",
  fixed: ["host.star"],
  panes: ["output", "expects", "send", "ptx"],
  solution: { files: { "two.c": "solved" }, diff: "" },
};
const fresh: CourseState = {
  tracks: ["main", "other"].map((id) => ({ id, title: id, summary: "" })),
  chapters: [chapter("a", "one", "two"), chapter("c", "apart"), chapter("b", "three")],
  progress: new Map(),
};
const course = (...actions: CourseAction[]) => actions.reduce(reduceCourse, fresh);
const page = (...actions: Action[]) => actions.reduce(reduce, initialState(startOf(lesson)));
const finished = (id: string): CourseAction => ({ type: "finished", id });
const opened: CourseAction = { type: "opened", lesson };

test("an address is of the course only under learn", () => {
  const root = new URL("http://localhost/class/");
  const read = (path: string) => readCourseAddress(new URL(path, root), root);
  assert.deepEqual(["learn", "learn/", "learn/a/two/#output", "learner", "s/learn", ""].map(read), [
    "",
    "",
    "a/two",
    undefined,
    undefined,
    undefined,
  ]);
});

test("hints unfold one at a time, up to the last", () => {
  const hinted: CourseAction = { type: "hinted" };
  assert.deepEqual(progressOf(course(opened, hinted), lesson.id), { done: false, hints: 1 });
  assert.deepEqual(progressOf(course(opened, finished(lesson.id), hinted, hinted, hinted), lesson.id), {
    done: true,
    hints: 2,
  });
});

test("an import moves Continue, unless this browser has got further", () => {
  const none = new Map();
  assert.equal(lastAfterImport(fresh, "b/three", none), "b/three");
  assert.equal(lastAfterImport(course(opened), "a/one", none), "a/one", "a look is no work");
  assert.equal(lastAfterImport(course(opened, finished("a/two")), "a/one", none), "a/two");
  assert.equal(lastAfterImport(course(opened), "a/one", new Map([["a/two", {}]])), "a/two");
  for (const last of [undefined, "gone/lesson"])
    assert.equal(lastAfterImport(course(opened), last, none), "a/two");
});

test("a merge loses nothing", () => {
  const progress = new Map([
    ["a/two", { done: false, hints: 2 }],
    ["gone/lesson", { done: true, hints: 0 }],
  ]);
  assert.deepEqual(Object.fromEntries(course(finished("a/two"), { type: "merged", progress }).progress), {
    "a/two": { done: true, hints: 2 },
    "gone/lesson": { done: true, hints: 0 },
  });
});

test("the course continues from the last lesson, and then with what was skipped", () => {
  const next = (...actions: CourseAction[]) => lessonToContinue(course(...actions), "main")?.id;
  assert.equal(next(), "a/one");
  assert.equal(next(opened), "a/two");
  assert.equal(next(opened, finished("a/two")), "b/three");
  assert.equal(next(opened, finished("a/two"), finished("b/three")), "a/one");
  assert.equal(next(...["a/one", "a/two", "b/three"].map(finished)), undefined);
  assert.deepEqual(neighboursOf(fresh, "a/two"), { previous: heading("a/one"), next: heading("b/three") });
  assert.equal(neighboursOf(fresh, "a/one").previous, undefined);
  assert.deepEqual(neighboursOf(fresh, "c/apart"), { previous: undefined, next: undefined });
  assert.equal(lessonToContinue(course(opened), "other")?.id, "c/apart");
});

test("a lesson opens its panes, is stored only once edited, and its reset can be undone", () => {
  const start = page({ type: "arranged", change: { seed: 3 } });
  assert.deepEqual(start.shown.layout, {
    file: "two.c",
    ptx: true,
    seed: 3,
    panes: { checks: true, send: true, keep: true },
  });
  assert.equal(start.mine.size, 0);
  const reset = page(
    { type: "edited", file: "two.c", text: "mine" },
    { type: "discarded", next: startOf(lesson) },
  );
  assert.deepEqual([reset.mine.size, reset.shown.files.get("two.c")], [0, "start"]);
  assert.ok(reset.notice?.undo);
  assert.equal(reduce(reset, reset.notice.undo).mine.get(lesson.id)?.files.get("two.c"), "mine");
});

test("only a whole grading passes, and it keeps only its first error", () => {
  const checked = (graded: boolean, ...messages: Omit<Message, "run">[]) =>
    page(
      {
        type: "ran",
        id: 1,
        mode: graded ? { kind: "grade", lesson: lesson.id } : { kind: "check", check: {} },
      },
      { type: "received", messages: messages.map((message) => ({ ...message, run: 1 })) },
    );
  const end = { status: 0, seed: 5, time_ns: 0 } as const;
  const all = { progress: { done: 6, total: 6 } };
  assert.ok(hasPassed(checked(true, all, { end })));
  assert.ok(!hasPassed(checked(false, all, { end })));
  assert.ok(!hasPassed(checked(true, all)));
  assert.ok(!hasPassed(checked(true, all, { end: { ...end, stopped: true } })));
  assert.ok(!hasPassed(checked(true, { progress: { done: 2, total: 6 } }, { end })));

  const finding = (severity: Finding["severity"], message: string): { finding: Finding } => ({
    finding: { kind: "race", severity, message, file: "two.c", line: 1, related: [] },
  });
  const failed = checked(true, finding("warning", "a"), finding("error", "b"), finding("error", "c"), all, {
    end: { ...end, status: 1 },
  });
  assert.ok(!hasPassed(failed));
  assert.deepEqual(
    marks(failed).map(({ message }) => message),
    ["b"],
  );
});

test("the solution mends every graded file, and leaves the script as it is", () => {
  const files = new Map([
    ["two.c", "mine"],
    ["util.h", "broken"],
    ["host.star", "played with"],
  ]);
  assert.deepEqual(
    [...solutionFor(lesson, files)],
    [
      ["two.c", "solved"],
      ["util.h", "util"],
    ],
  );
  assert.deepEqual(changedFixed(lesson, files), ["host.star"]);
});

test("a diff's code is not taken for its headers", () => {
  const diff =
    "diff a.c a.c\n--- a.c\n+++ a.c\n@@ -1,2 +1,2 @@\n x\n--- i;\n+++ i;\n@@ -9,0 +9,1 @@\n+y\n\\ No newline at end of file\n";
  assert.deepEqual(
    readDiff(diff).map(({ kind, text }) => `${kind} ${text}`),
    ["file a.c", "same x", "removed -- i;", "added ++ i;", "gap ", "added y"],
  );
  assert.deepEqual(
    readDiff(diff).flatMap(({ number }) => number ?? []),
    [1, 2, 2, 9],
  );
});

test("imported edits never replace others", () => {
  const saying = (text: string) => ({ ...startOf(lesson), files: new Map([["two.c", text]]) });
  const imported = new Map([
    ["a/one", saying("1")],
    ["a/two", saying("2")],
    ["b/three", saying("3")],
  ]);
  const edits = new Map([
    ["a/two", saying("2")],
    ["b/three", saying("mine")],
  ]);
  assert.deepEqual(sortImported(imported, edits, [], new Map()), {
    taken: [["a/one", saying("1")]],
    aside: [saying("3")],
  });
  assert.deepEqual(sortImported(imported, edits, [saying("3")], new Map()).aside, []);
});

test("an imported answer takes the place of an untouched start, and an imported start adds nothing", () => {
  const saying = (text: string) => ({ ...startOf(lesson), files: new Map([["two.c", text]]) });
  const [answer, start] = [new Map([["a/two", saying("2\n")]]), new Map([["a/two", saying("\nTODO \n")]])];
  const starts = new Map([["a/two", saying("TODO\n").files]]);
  assert.deepEqual(sortImported(answer, start, [], starts), { taken: [...answer], aside: [] });
  assert.deepEqual(sortImported(start, answer, [], starts), { taken: [], aside: [] });
});
