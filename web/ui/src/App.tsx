import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Source } from "./editor/Source";
import { Results } from "./panels/Results";
import type { Playground } from "./playground";
import { Ask, type Question } from "./shell/Dialog";
import { DropZone } from "./shell/DropZone";
import { Toast, Troubles } from "./shell/Messages";
import { Splitter } from "./shell/Splitter";
import { EmbedToolbar, Toolbar } from "./shell/Toolbar";
import { editedSinceRun, exampleOf } from "./state/app";
import { isStale } from "./state/comparison";

export function App({ playground }: { playground: Playground }) {
  const [state, setState] = useState(playground.state);
  const [question, ask] = useState<Question>();
  useLayoutEffect(() => {
    playground.onChange = setState;
  }, [playground]);

  const { dispatch, control, embedded } = playground;
  const { run, comparison, shown, settings, machines } = state;
  useLayoutEffect(() => {
    document.title = `${shown.title} · Mesh Playground`;
  }, [shown.title]);

  // On a narrow screen the results lie below the editor, out of sight. Who asked for the PTX stays with it.
  const results = useRef<HTMLDivElement>(null);
  const runId = (comparison?.wasm ?? run)?.id;
  useLayoutEffect(() => {
    if (runId !== undefined && !state.ranForPtx) results.current?.scrollIntoView({ block: "nearest" });
  }, [runId]);

  const shows = {
    run,
    files: shown.files,
    edited: editedSinceRun(state),
    description: exampleOf(state)?.description,
    view: shown.layout.panes,
    machines,
    comparison,
    checked: state.checked === true,
    stale: comparison !== undefined && isStale(comparison, shown),
  };
  return (
    <div class="app">
      <header>
        {embedded ? (
          <EmbedToolbar playground={playground} state={state} />
        ) : (
          <Toolbar playground={playground} state={state} ask={ask} />
        )}
        <Troubles troubles={state.troubles} dispatch={dispatch} />
        <Toast notice={state.notice} dispatch={dispatch} />
      </header>
      <main style={{ "--split": `${settings.split}%` }}>
        <Source playground={playground} state={state} ask={ask} />
        <Splitter
          label="Width of the source"
          orientation="vertical"
          value={settings.split}
          onChange={(split) => dispatch({ type: "configured", change: { split } })}
        />
        <div class="results" ref={results}>
          <Results
            {...shows}
            control={control}
            compare={playground.compare}
            check={playground.check}
            replay={playground.replay}
            dispatch={dispatch}
          />
        </div>
      </main>
      {question && <Ask question={question} onClose={() => ask(undefined)} />}
      {!embedded && <DropZone onDrop={playground.take} />}
    </div>
  );
}
