// Races and a deadlock, for the tests of their tags and pictures.
import type { Conflict, Finding, Side } from "../src/protocol";

export function thread(more: Partial<Side> = {}): Side {
  return {
    access: "read",
    program: "a",
    system: 0,
    node: 0,
    warp: 0,
    lane: 0,
    ticket: 1,
    nodes: 2,
    warps: 4,
    ...more,
  };
}

export const HOST = thread({
  access: "write",
  host: true,
  program: undefined,
  nodes: 0,
  warps: 0,
  ticket: 0,
});

export function race(
  a = thread(),
  b = thread({ access: "write", warp: 1 }),
): Finding & { conflict: Conflict } {
  const other = b.host ? { file: "host.star" } : { file: "a.c", threads: `warp ${b.warp}` };
  return {
    kind: "race",
    severity: "error",
    message: "race",
    file: "a.c",
    line: 2,
    threads: `warp ${a.warp}`,
    related: [{ ...other, line: 1, message: "the other" }],
    conflict: { memory: "field total", sides: [a, b] },
  };
}

export function deadlock(): Finding {
  return {
    kind: "deadlock",
    severity: "error",
    message: "no thread can go on",
    file: "a.c",
    line: 1,
    threads: "warp 0",
    related: [
      { file: "b.c", line: 2, message: "threads wait here at a barrier", threads: "warp 1" },
      { file: "host.star", line: 3, message: "the script was here" },
      { file: "host.star", line: 9, message: "called from here" },
    ],
  };
}
