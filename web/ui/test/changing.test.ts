import assert from "node:assert/strict";
import { it } from "node:test";
import type { Message } from "../src/messages";
import { type Changeable, type Changing, followChange } from "../src/state/changing";

const files = (a: string, b: string) => new Map(Object.entries({ "a/a.c": a, "b/b.c": b }));

function change(state: Changeable, action: Changing["do"], program: string, edited = state.shown.files) {
  const asked = { ...state, changing: { id: 1, do: action, files: edited, changes: [] } };
  return followChange(asked, [{ change: { program } }, { reply: { id: 1 } }] as Message[]);
}

it("follows two programs back through their upgrades", () => {
  const first = files("old", "old");
  let state = { shown: { files: first }, ranFiles: first, run: { findings: [] } } as unknown as Changeable;
  state = change(state, "upgrade", "a", files("new", "old"));
  state = change(state, "upgrade", "b", files("new", "new"));
  assert.deepEqual(state.ranFiles, files("new", "new"));
  state = change(state, "rollback", "b");
  assert.deepEqual(state.ranFiles, files("new", "old"));
  assert.deepEqual(change(state, "rollback", "a").ranFiles, first);
});
