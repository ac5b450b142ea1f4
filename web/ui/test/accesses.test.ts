import assert from "node:assert/strict";
import { test } from "node:test";
import { layOut, MOST_CELLS, neighbour, type Placed, type Sheet } from "../src/accesses/layout";
import { elementsOf, firstLaunch, guessRowWidths, opening, touchesOf } from "../src/accesses/model";
import { linksOf, sceneOf } from "../src/accesses/scene";
import { abridge, describeCut, formatValue, typeOfArray } from "../src/accesses/words";
import type { AccessRow, LaunchAccesses } from "../src/protocol";

const range = (length: number) => Array.from({ length }, (_, i) => i);
const sheet = (more: Partial<Sheet>): Sheet => ({
  length: 32,
  wanted: [],
  whole: true,
  band: 0,
  headingWidth: 100,
  ...more,
});
const place = (more: Partial<Sheet>, width = 720) => layOut([sheet(more)], width).placed[0] as Placed;
const [READ, WRITE] = [0, 1];

function launch(more: Partial<LaunchAccesses>): LaunchAccesses {
  return {
    name: "k",
    instance: 1,
    shape: { grid: [2, 1, 1], block: [2, 1, 1] },
    blocks: 2,
    arrays: [
      { name: "x", bytes: 48, element_bytes: 4 },
      { name: "tile", bytes: 8, element_bytes: 4, shared: true },
    ],
    sites: [
      { access: "read", bytes: 4, file: "k.cu", line: 2 },
      { access: "write", bytes: 4, file: "k.cu", line: 3 },
      { access: "read", bytes: 8, file: "k.cu", line: 4 },
    ],
    rows: [],
    marks: [],
    ...more,
  };
}

test("sheets stay apart and within the width, and equal indices share a column", () => {
  for (const width of [300, 480, 720, 1200]) {
    const sheets = [
      sheet({}),
      sheet({ band: 1, length: 8 }),
      sheet({ band: 1, length: 8 }),
      sheet({ band: 2, length: 40 }),
    ];
    const { placed } = layOut([...sheets, sheet({ band: 3, length: 256, rowWidth: 16 })], width);
    for (const [i, a] of placed.entries()) {
      assert.ok(a.x + a.width <= width, `sheet ${i} at ${width}`);
      for (const b of placed.slice(i + 1)) assert.ok(b.y >= a.y + a.height || b.x >= a.x + a.width);
    }
    assert.deepEqual(placed[0]?.cells.get(21), placed[3]?.cells.get(21));
  }
});

test("a matrix has its rows, and the arrow keys follow them", () => {
  const matrix = place({ length: 15, rowWidth: 5 });
  assert.equal(matrix.cells.get(7)?.x, matrix.cells.get(2)?.x);
  assert.equal(matrix.cells.get(7)?.y, matrix.cells.get(5)?.y);
  const keys = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End", "a"];
  assert.deepEqual(
    keys.map((key) => neighbour(matrix, 7, key)),
    [2, 12, 6, 8, 0, 14, undefined],
  );
  assert.equal(neighbour(matrix, 2, "ArrowUp"), 2);
});

test("an access outside an array is drawn with the edge that it has passed", () => {
  const { cells, rows } = place({ length: 1_000_000, whole: false, wanted: [-1, 1_000_003, 5e9] });
  for (const index of [-1, 0, 999_999, 1_000_003, 5e9]) assert.ok(cells.has(index), String(index));
  for (const index of [-2, 500, 1_000_000]) assert.ok(!cells.has(index), String(index));
  assert.equal(rows.filter(({ number }) => number === undefined).length, 2);
});

test("a long array keeps what matters most, and counts the rest", () => {
  const { cells, hidden } = place({ length: 100_000, whole: false, wanted: [99_000, ...range(5000)] });
  assert.ok(cells.has(99_000) && cells.size <= MOST_CELLS);
  assert.equal(hidden, range(5000).filter((index) => !cells.has(index)).length);
  assert.ok(hidden > 0);
});

test("a wide access touches each of its elements, with that one's value", () => {
  const touches = touchesOf(launch({ rows: [[0, 0, 0, 2, 0, 8, 7, 9]] }));
  assert.deepEqual(
    touches.map(({ index, bits }) => [index, bits]),
    [
      [2, 7n],
      [3, 9n],
    ],
  );
});

test("shared memory is one block's, and a race belongs to the phase that has both its sides", () => {
  const by = [
    { block: 1, thread: 0, site: WRITE },
    { block: 1, thread: 1, site: READ },
  ];
  const racy = launch({
    rows: [
      [0, 0, 0, WRITE, 1, 4],
      [1, 0, 0, WRITE, 1, 0],
      [1, 0, 1, WRITE, 1, 0],
      [1, 1, 1, READ, 1, 0],
    ],
    marks: [{ kind: "race", array: 1, offset: 0, bytes: 4, by }],
  });
  const touches = touchesOf(racy);
  const tile = (block: number, phase?: number) =>
    [...(elementsOf(racy, touches, { block, everyBlock: true, phase })[1] ?? [])].map(([index, element]) => [
      index,
      element.touches.length,
      element.marks.length,
    ]);
  assert.deepEqual(
    [tile(0), tile(1), tile(1, 0), tile(1, 1)],
    [[[1, 1, 0]], [[0, 3, 1]], [[0, 1, 0]], [[0, 2, 1]]],
  );
  assert.deepEqual(opening(racy, touches), {
    scope: { block: 1, everyBlock: true },
    pick: { array: 1, index: 0 },
  });
});

test("an access that ended the run is listed, though it was never made", () => {
  const faulty = launch({
    rows: [[0, 1, 0, READ, 0, 0]],
    marks: [{ kind: "bounds", array: 0, offset: 48, bytes: 4, by: [{ block: 0, thread: 1, site: WRITE }] }],
  });
  const scene = sceneOf(faulty, touchesOf(faulty), { block: 0, everyBlock: true }, []);
  assert.deepEqual(
    linksOf(scene, { block: 0, thread: 1 }).map(({ index, faulty }) => [index, faulty]),
    [
      [0, false],
      [12, true],
    ],
  );
});

test("blocks of two dimensions tell the width of a row, also of a transposed array", () => {
  const rows = range(4).flatMap((t): AccessRow[] => [
    [0, t, 0, READ, 0, 4 * ((t >> 1) * 6 + (t & 1))],
    [0, t, 0, WRITE, 1, 4 * ((t & 1) * 3 + (t >> 1))],
  ]);
  const widths = (block: [number, number, number]) => {
    const flat = launch({ rows, shape: { grid: [1, 1, 1], block } });
    return guessRowWidths(flat, touchesOf(flat));
  };
  assert.deepEqual(
    [widths([2, 2, 1]), widths([4, 1, 1])],
    [
      [6, 3],
      [undefined, undefined],
    ],
  );
});

test("the first launch shown is one that went wrong, and is whole if any such is", () => {
  const marks = [{ kind: "wrong", array: 0, offset: 0, bytes: 4, got: "1", want: "2" } as const];
  const cut = launch({ marks, blocks: 1 });
  assert.equal(firstLaunch([launch({}), cut, launch({ marks })]), 2);
  assert.equal(firstLaunch([launch({}), cut]), 1);
  const racy = launch({ marks: [{ kind: "race", array: 0, offset: 0, bytes: 4 }] });
  assert.deepEqual([firstLaunch([racy, cut], "race"), firstLaunch([racy, cut], "expect")], [0, 1]);
  assert.match(describeCut(cut) ?? "", /40,000 accesses, so it has only 1 of the 2 blocks/);
});

test("values of no declared type are read as what they look like, and never cut short", () => {
  const shown = (...words: number[]) => {
    const untyped = launch({ rows: words.map((word) => [0, 0, 0, READ, 0, 0, word, 0]) });
    const touches = touchesOf(untyped);
    return touches.map(({ bits }) =>
      formatValue(bits, typeOfArray({ name: "x", bytes: 4, element_bytes: 4 }, touches)),
    );
  };
  assert.deepEqual(shown(0, 0x3fc00000, 0xc0000000), ["0", "1.5", "-2"]);
  assert.deepEqual(shown(5, 0xffffffff), ["5", "-1"]);
  assert.deepEqual(shown(5, 0x90000000), ["5", "2415919104"]);
  assert.deepEqual(
    ["12345", "0.123456", "0.00001", "123"].map((value) => abridge(value, 4)),
    ["", "0.12", "", "123"],
  );
});
