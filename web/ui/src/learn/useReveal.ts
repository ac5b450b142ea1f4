import { useEffect, useState } from "preact/hooks";
import type { Playground } from "../controller/playground";
import type { Lesson } from "../protocol";
import { editedSinceRun, type State } from "../state/app";
import { panelOf, viewWith } from "../state/lesson";
import { isRecorded } from "../state/mode";
import { isLive, isUp } from "../state/run";

interface RevealRequest {
  pane: string;
  /** The id of the run whose results will fill the pane. */
  run?: number;
  /** True if the learner clicked a link, and false if the pane is only the lesson's default. */
  asked: boolean;
}

const FLASH_MS = 1600;

/**
 * Returns a function that opens a pane and scrolls to it, first starting a run if the pane has nothing to show. A
 * lesson's first run also scrolls to the lesson's first pane, unless it has an error other than a failed expect, which
 * every exercise starts with.
 */
export function useReveal(playground: Playground, state: State, lesson: Lesson): (pane: string) => void {
  const [pending, setPending] = useState<RevealRequest>();
  useEffect(() => {
    const pane = lesson.panes.find((name) => !["ptx", "debug", "accesses"].includes(name));
    setPending(pane ? { pane, asked: false } : undefined);
  }, [lesson]);

  const { run } = state;
  const settled =
    run !== undefined && isRecorded(run.mode) && (!isLive(run) || isUp(run) || run.liveMode?.paused === true);
  const failed = run?.findings.some(({ severity, kind }) => severity === "error" && kind !== "expect");
  const due =
    pending && settled && (pending.asked ? pending.run === run.id : !failed && run.mode.kind !== "ptx");
  useEffect(() => {
    if (!due) return undefined;
    // The panels are drawn a frame behind the state, and take their sizes in the next.
    return afterFrames(3, () => {
      setPending(undefined);
      if (!show(`[data-panel=${panelOf(pending.pane)}]`, pending.asked) && pending.asked)
        playground.dispatch({ type: "noted", text: `This run has nothing to show under ${pending.pane}.` });
    });
  }, [due, pending]);

  return (pane) => {
    const { state, dispatch } = playground;
    if (pane === "ptx") {
      dispatch({ type: "arranged", change: { ptx: true } });
      if (state.compiled?.files !== state.shown.files) playground.runForPtx();
      afterFrames(2, () => show(".ptx", true));
      return;
    }
    const { run } = state;
    if (pane === "accesses") {
      if (editedSinceRun(state) || run?.mode.kind !== pane) playground.drawAccesses();
      afterFrames(2, () => show(".results", true));
      return;
    }
    if (pane === "debug" || pane === "profile") {
      const shows = !editedSinceRun(state) && run?.mode.kind === pane && (pane === "profile" || isLive(run));
      if (!shows) playground[pane]();
      afterFrames(2, () => show(".results", true));
      return;
    }
    dispatch({ type: "viewed", change: viewWith([pane]) });
    if (!run || !isRecorded(run.mode) || editedSinceRun(state) || (pane === "send" && !isUp(run)))
      playground.run();
    setPending({ pane, run: playground.state.run?.id, asked: true });
  };
}

function show(selector: string, flash: boolean): boolean {
  const pane = document.querySelector(`.bench ${selector}`);
  pane?.scrollIntoView({ block: flash ? "start" : "nearest" });
  const ring = (colour: string) => ({
    outline: `2px solid ${colour}`,
    outlineOffset: pane?.matches(".panel") ? "5px" : "-2px",
  });
  if (flash) pane?.animate([ring("var(--accent)"), ring("var(--accent)"), ring("transparent")], FLASH_MS);
  return pane !== null;
}

/** Calls `then` after some animation frames. Returns a function that cancels it. */
function afterFrames(count: number, then: () => void): () => void {
  let request = 0;
  const wait = (left: number) => {
    request = requestAnimationFrame(() => (left > 1 ? wait(left - 1) : then()));
  };
  wait(count);
  return () => cancelAnimationFrame(request);
}
