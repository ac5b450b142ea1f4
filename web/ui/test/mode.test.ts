import assert from "node:assert/strict";
import { test } from "node:test";
import { exampleMesh } from "../src/controller/opening";
import { initialState, reduce } from "../src/state/app";
import { backendOf, PLAIN_RUN, type RunMode, requestFields } from "../src/state/mode";

const LIVE = { record: true, live: true };
const DEBUG: RunMode = { kind: "debug", request: { schedule: 2 }, fixed: new Map([["host.star", "theirs"]]) };

const REQUESTS: [mode: RunMode, backend: string, fields: object][] = [
  [{ ...PLAIN_RUN, profile: true }, "wasm", { ...LIVE, keep: false, profile: true }],
  [{ kind: "run", on: "gpu", keep: true, profile: true }, "gpu", { ...LIVE, keep: true, profile: false }],
  [{ kind: "ptx", keep: true, profile: false }, "wasm", { ...LIVE, keep: true, profile: false }],
  [{ kind: "compare", on: "wasm" }, "wasm", { record: true }],
  [{ kind: "compare", on: "gpu" }, "gpu", { record: true }],
  [{ kind: "check", check: { first: 5, schedules: 1 } }, "wasm", { check: { first: 5, schedules: 1 } }],
  [{ kind: "grade", lesson: "a/b" }, "wasm", { grade: "a/b" }],
  [{ kind: "profile" }, "wasm", { profile: true, listings: true, traces: false, pictures: false }],
  [DEBUG, "wasm", { debug: { schedule: 2 } }],
];

test("a mode decides the back end and the request", () => {
  for (const [mode, backend, fields] of REQUESTS)
    assert.deepEqual([backendOf(mode), requestFields(mode)], [backend, fields]);
});

test("a run leaves nothing of the mode before it", () => {
  const files = { "a.c": "mine", "host.star": "mine" };
  const start = initialState(exampleMesh({ name: "a", title: "A", description: "", files }));
  const debugging = reduce(start, { type: "ran", id: 1, mode: DEBUG });
  assert.deepEqual([...(debugging.session?.files.values() ?? [])], ["mine", "theirs"]);

  const comparing = reduce(debugging, { type: "ran", id: 2, mode: { kind: "compare", on: "wasm" } });
  assert.deepEqual([comparing.session, comparing.comparison?.wasm.id], [undefined, 2]);

  const profiling = reduce(comparing, { type: "ran", id: 3, mode: { kind: "profile" } });
  assert.deepEqual([profiling.comparison, profiling.run?.mode.kind], [undefined, "profile"]);
});
