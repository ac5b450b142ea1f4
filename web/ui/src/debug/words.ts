// A session in words.
import { address } from "../format";
import type { Debug, NodeName, Span } from "../protocol";
import { focusGroups, groupOf, hasLine } from "../state/lanes";
import { isLive, type Run } from "../state/run";
import { isShared, type Session } from "../state/session";
import { type Verdict, verdict } from "../state/verdict";

const TITLES: Record<string, string> = {
  start: "At the start",
  end: "At the end",
  breakpoint: "Breakpoint",
  watch: "Watched word",
  writer: "The last write",
  finding: "At the finding",
  barrier: "At a barrier",
};

export function standing(run: Run, { now }: Session): Verdict {
  if (now && !isLive(run)) return { tone: "idle", title: "Debugging has ended", detail: "" };
  if (!now && isLive(run) && run.phase !== "waiting")
    return { tone: "busy", title: "Recording", detail: "the whole run, to step through it" };
  if (!now) return verdict(run);
  const group = groupOf(focusGroups(now), now.focus.lane);
  const detail =
    group && hasLine(group) ? `before ${address(now.place)}` : "this thread is outside your code";
  return { tone: "paused", title: TITLES[now.reason] ?? "Paused", detail };
}

/** It names the program and the system only where the mesh has several. */
export function nodeName({ nodes }: Debug, { program, system, node }: NodeName): string {
  const parts = [
    nodes.some((each) => each.program !== program) && program,
    nodes.some((each) => each.system !== system) && `system ${system}`,
    `node ${node}`,
  ];
  return parts.filter(Boolean).join(", ");
}

export function threadName(now: Debug): string {
  return `${nodeName(now, now.focus)}, warp ${now.focus.warp}, lane ${now.focus.lane}`;
}

export function spaceName(space: string): string {
  return space.replace(/^shared:(.*)/, "$1 (shared)");
}

export function spanName(span: Span): string {
  return `${spaceName(span.space)} + ${span.offset}${isShared(span) ? ` of node ${span.node ?? 0}` : ""}`;
}

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
