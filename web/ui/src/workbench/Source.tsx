import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { showAsCuda } from "../controller/filing";
import type { Playground } from "../controller/playground";
import { Editor } from "../editor/editor";
import { holdsKernels, isCuda, isCudaProgram } from "../files/cuda";
import type { Files } from "../files/names";
import type { Breakpoint, Place } from "../protocol";
import type { Question } from "../shell/Dialog";
import { Lazy } from "../shell/Lazy";
import { Splitter } from "../shell/Splitter";
import { ToolButtons } from "../shell/ToolButtons";
import { currentLineOf, heatOf, instructionOf } from "../state/annotations";
import { editsSinceRun, marks, type State } from "../state/app";
import { isLive } from "../state/run";
import { positionKeyOf } from "../state/session";
import { FileBar } from "./FileBar";
import { Footer } from "./Footer";

interface Props {
  playground: Playground;
  state: State;
  ask(question: Question): void;
  /** A file that contains this word first opens at that line. */
  opensAtWord?: string;
  /** Whether CUDA source that comes into a mesh may open as a program of its own. A lesson stays open. */
  opensCuda?: boolean;
  /** A note about the open file, shown above the editor. */
  children?: ComponentChildren;
}

const loadPtxPane = async () => (await import("../ptx/PtxPane")).PtxPane;

const NONE: readonly Breakpoint[] = [];

/** The file tabs, the editor, and the PTX below it. */
export function Source({ playground, state, ask, opensAtWord, opensCuda, children }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor | null>(null);
  const { dispatch } = playground;
  const { shown, jump, settings, compiled, run } = state;
  const { file, ptx } = shown.layout;
  const text = shown.files.get(file) ?? "";
  const found = marks(state);
  // The debugger hides notes. They say where the threads were when the recording ended, which would be mistaken for the
  // current point.
  const relevant = useMemo(
    () => (state.session ? found.filter(({ severity }) => severity !== "note") : found),
    [found],
  );
  // A finding may arrive after an edit, so its lines are mapped to the current text. Once it is marked, the editor
  // moves the mark with further edits.
  const findings = useMemo(
    () => (state.diagnosis ? relevant : relevant.map((each) => editsSinceRun(state).finding(each))),
    [relevant, state.diagnosis ? "" : file],
  );

  const [cursor, setCursor] = useState(1);
  // The source line of the instruction under the PTX pane's cursor. It is cleared when the editor gets the focus again.
  const [pointed, setPointed] = useState<Place>();
  const pointedLine = ptx && pointed?.file === file ? pointed.line : undefined;

  useLayoutEffect(() => {
    if (!parent.current) return;
    editor.current = new Editor(parent.current, {
      edited: (file, text) => dispatch({ type: "edited", file, text }),
      moved: setCursor,
      toggledBreakpoint: (place) => dispatch({ type: "breakpointToggled", place }),
      choseHeat: (line) =>
        dispatch({ type: "lineChosen", line: editsSinceRun(playground.state).toOriginal(line) }),
      reference: playground.api.reference,
      files: () => playground.state.shown.files,
      diverts(inserted, replacesAll) {
        if (!opensCuda || isCuda(playground.state.shown.files) || !isCudaProgram(inserted, replacesAll))
          return false;
        // The editor is in the middle of a transaction, and cannot show another file yet.
        queueMicrotask(() => showAsCuda(playground, inserted));
        return true;
      },
      opensAtWord,
    });
    return () => editor.current?.destroy();
  }, [playground, dispatch]);
  useLayoutEffect(
    () => editor.current?.show(shown.id, file, text, findings),
    [shown.id, file, text, findings],
  );
  useLayoutEffect(() => jump && editor.current?.goTo(jump.to), [jump]);
  useLayoutEffect(() => editor.current?.point(pointedLine), [pointedLine, file]);
  const { breakpoints = NONE, session, profiledLine } = state;
  const { measure } = shown.layout.panes;
  const heat = useMemo(() => heatOf(state), [run?.profile, measure, file, text]);
  useLayoutEffect(
    () => editor.current?.showBreakpoints(breakpoints.filter((each) => each.file === file)),
    [shown.id, file, breakpoints],
  );
  useLayoutEffect(() => editor.current?.showHeat(heat), [shown.id, heat]);
  useLayoutEffect(
    () => editor.current?.showCurrentLine(currentLineOf(state)),
    [shown.id, file, text, positionKeyOf(session), profiledLine],
  );
  // Scrolls to the current line. `text` is no dependency, so that typing elsewhere does not scroll back to it.
  useLayoutEffect(
    () => editor.current?.reveal(currentLineOf(state)?.line),
    [shown.id, file, positionKeyOf(session), profiledLine],
  );
  useEffect(() => {
    if (!settings.vim) return editor.current?.setKeys([]);
    import("../editor/vim").then(
      ({ vimKeys }) => playground.state.settings.vim && editor.current?.setKeys(vimKeys(playground.run)),
      () => {
        dispatch({ type: "configured", change: { vim: false } });
        dispatch({ type: "troubled", with: "opening", text: "The Vim keys did not load. Reload the page." });
      },
    );
  }, [playground, dispatch, settings.vim]);

  const togglePtx = () => {
    dispatch({ type: "arranged", change: { ptx: !ptx } });
    if (!ptx && !run) playground.runForPtx();
  };
  const listener = {
    pointed(place?: Place) {
      setPointed(place);
      if (place && place.file !== file && shown.files.has(place.file))
        dispatch({ type: "arranged", change: { file: place.file } });
    },
    chosen: (to: Place) => dispatch({ type: "jumped", to }),
  };

  return (
    <section class="source" aria-label="Source">
      <FileBar playground={playground} mesh={shown} findings={findings} ask={ask}>
        <ToolButtons playground={playground} state={state} />
        <button
          type="button"
          class="button small"
          title="Show the GPU's assembly below the source"
          aria-pressed={ptx}
          onClick={togglePtx}
        >
          PTX
        </button>
      </FileBar>
      {children}
      {opensCuda && file.endsWith(".c") && holdsKernels(text) && (
        <p class="fixed-note">
          This is CUDA, which is compiled only in a .cu file.{" "}
          <button type="button" class="link" onClick={() => showAsCuda(playground, text)}>
            Open it as a CUDA program
          </button>
        </p>
      )}
      <div class={ptx ? "panes split" : "panes"} style={{ "--split": `${settings.ptxSplit}%` }}>
        <div
          class="editor"
          id="editor"
          role="tabpanel"
          aria-label={file}
          ref={parent}
          onFocusIn={() => setPointed(undefined)}
        />
        {ptx && (
          <>
            <Splitter
              label="Height of the editor"
              orientation="horizontal"
              value={settings.ptxSplit}
              onChange={(ptxSplit) => dispatch({ type: "configured", change: { ptxSplit } })}
            />
            <Lazy
              load={loadPtxPane}
              props={{
                compiled,
                files: shown.files,
                line: { file, line: pointedLine ?? cursor },
                instruction: instructionOf(state),
                listener,
                compiling: isLive(run),
                onRun: playground.runForPtx,
                assemble: (files: Files, signal: AbortSignal) =>
                  playground.api.assemble({ ...shown, files }, signal),
              }}
            />
          </>
        )}
      </div>
      <Footer findings={findings} vim={settings.vim} dispatch={dispatch} />
    </section>
  );
}
