import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Playground } from "../playground";
import { editedSinceRun, type State } from "../state/app";
import { isStale } from "../state/comparison";
import { Results } from "./Results";

interface Props {
  playground: Playground;
  state: State;
  /** Takes the place of the results. */
  instead?: ComponentChildren;
  /** Shows until the first run. */
  children: ComponentChildren;
}

/** The part of the page that the shown mesh's runs fill. */
export function Outcome({ playground, state, instead, children }: Props) {
  const { run, comparison, shown, machines } = state;
  // On a narrow screen the results lie below the editor, out of sight. Who asked for the PTX stays with it.
  const results = useRef<HTMLDivElement>(null);
  const runId = (comparison?.wasm ?? run)?.id;
  useLayoutEffect(() => {
    if (runId !== undefined && !state.ranForPtx) results.current?.scrollIntoView({ block: "nearest" });
  }, [runId]);

  return (
    <div class="results" ref={results}>
      {instead || (
        <Results
          run={run}
          files={shown.files}
          edited={editedSinceRun(state)}
          view={shown.layout.panes}
          machines={machines}
          comparison={comparison}
          checked={state.checked === true}
          stale={comparison !== undefined && isStale(comparison, shown)}
          control={playground.control}
          compare={playground.compare}
          check={playground.check}
          replay={playground.replay}
          dispatch={playground.dispatch}
        >
          {children}
        </Results>
      )}
    </div>
  );
}
