import assert from "node:assert/strict";
import { test } from "node:test";
import { layOut, type Rect } from "../src/panels/finding/layout";
import { type Apart, apart, describeRace } from "../src/panels/finding/race";
import type { Side } from "../src/protocol";
import { HOST, race, thread } from "./findings";

const against = (other: Side, first = thread({ lane: 31 })) => race(first, other).conflict;

function isInside(inner: Rect, outer: Rect): boolean {
  const spans = (from: "x" | "y", size: "width" | "height") =>
    inner[from] >= outer[from] && inner[from] + inner[size] <= outer[from] + outer[size] + 1e-9;
  return spans("x", "width") && spans("y", "height");
}

const geometries: [Apart, Side, titles: string[], names: string[]][] = [
  ["lanes", thread({ lane: 4 }), ["warp 0 in node 0 of a"], ["lane 4", "lane 31"]],
  ["warps", thread({ warp: 3 }), ["node 0 of a", "warp 0", "warp 3"], ["lane 31", "lane 0"]],
  [
    "nodes",
    thread({ node: 1, warp: 3 }),
    ["node 0 of a", "node 1 of a"],
    ["warp 0, lane 31", "warp 3, lane 0"],
  ],
  [
    "programs",
    thread({ program: "b", warps: 32, warp: 31 }),
    ["node 0 of a", "node 0 of b"],
    ["warp 0, lane 31", "warp 31, lane 0"],
  ],
  [
    "systems",
    thread({ system: 1 }),
    ["system 0, node 0", "system 1, node 0"],
    ["warp 0, lane 31", "warp 0, lane 0"],
  ],
  ["host", HOST, ["node 0 of a", "the host"], ["warp 0, lane 31", "the script"]],
];
for (const [level, other, titles, names] of geometries) {
  test(`a race of ${level} is named, and its parts fit at any width`, () => {
    assert.equal(apart(against(other)), level);
    for (const width of [256, 333, 440]) {
      const { frame, boxes, actors, height } = layOut(against(other), width);
      const [left, right] = actors;
      assert.deepEqual(
        [frame ?? [], boxes].flat().map(({ title }) => title),
        titles,
      );
      assert.deepEqual([left.name, right.name], names);

      const whole = { x: 0, y: 0, width, height };
      for (const box of boxes) assert.ok(isInside(box, frame ?? whole) && isInside(box.grid, box));
      for (const [index, { cell, label }] of actors.entries()) {
        const box = boxes[index] ?? boxes[0];
        assert.ok(box && isInside(cell, box.grid) && isInside(label, whole) && label.y > box.y + box.height);
      }
      assert.ok(left.label.x + left.label.width < right.label.x, "the labels overlap");
      assert.ok(left.cell.x < right.cell.x, "the wires cross");
    }
  });
}

test("a thread's cell is in its warp's row and its lane's column", () => {
  const { boxes, actors } = layOut(against(thread({ node: 1, warp: 2, lane: 8 })), 400);
  const [{ grid }, { cell }] = [boxes[1] ?? assert.fail(), actors[1]];
  assert.deepEqual([(cell.x - grid.x) / grid.width, (cell.y - grid.y) / grid.height], [8 / 32, 2 / 4]);
});

test("a side keeps its colour when its lane puts it on the right", () => {
  const { actors } = layOut(against(thread({ lane: 4 })), 400);
  assert.deepEqual(
    actors.map(({ side }) => side),
    [1, 0],
  );
});

test("a long name is cut, and a shape that cannot be is kept within bounds", () => {
  const odd = thread({ program: "p".repeat(60), warps: 1e9, warp: -4, lane: 99 });
  const { boxes, actors } = layOut(against(odd), 300);
  const box = boxes[1] ?? assert.fail();
  assert.match(box.title, /^node 0 of p{1,9}…$/);
  assert.ok(box.warps === 32 && isInside(actors[1].cell, box.grid));
});

test("the text says all that the picture does", () => {
  assert.equal(
    describeRace(against(HOST), ["C", "D"]),
    "The host and a thread use field total. C, lane 31 of warp 0 in node 0 of a, reads it. D, the host, writes it. Nothing orders them.",
  );
  const systems = describeRace(against(thread({ system: 1, access: "atomic" })), ["A", "B"]);
  assert.match(systems, /on system 0, reads it.* on system 1, uses an atomic on it/);
});
