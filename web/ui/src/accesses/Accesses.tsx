// The picture of which thread read and wrote which element. It is a chunk that loads on demand.

import { useState } from "preact/hooks";
import type { Playground } from "../controller/playground";
import { count } from "../format";
import { Findings } from "../panels/finding/Findings";
import { Output } from "../panels/Output";
import { Places } from "../panels/PlaceLink";
import type { Place } from "../protocol";
import { editedSinceRun, type State } from "../state/app";
import { attemptOf, type Run } from "../state/run";
import { type Summary, summarize } from "../state/summary";
import { Launch } from "./Launch";
import { firstLaunch } from "./model";
import { nameLaunch } from "./words";

export function Accesses({ playground, state, run }: { playground: Playground; state: State; run: Run }) {
  const { tone, title, detail } = summarizeAccesses(run);
  const jump = (to: Place) => playground.dispatch({ type: "jumped", to });
  // The findings come after the accesses, and say where the picture should open.
  const { launches = [], omitted = 0 } = (run.end && run.accesses) ?? {};
  const [chosen, choose] = useState<{ of: string; index: number }>();
  const error = firstError(run)?.kind;
  const index = chosen?.of === attemptOf(run) ? chosen.index : firstLaunch(launches, error);
  const launch = launches[index];
  const [given, setGiven] = useState<ReadonlyMap<string, number>>(new Map());
  const rest = (
    <>
      <Findings findings={run.findings} />
      {run.printed > 0 && <Output scene={{ run, moment: { outputs: run.printed }, past: false }} />}
    </>
  );
  const chooser = (
    <select
      class="small"
      aria-label={launch?.tickets ? "Tickets" : "Launch"}
      value={index}
      onChange={({ currentTarget }) => choose({ of: attemptOf(run), index: currentTarget.selectedIndex })}
    >
      {launches.map((each, i) => (
        <option key={i} value={i}>
          {nameLaunch(each)}
        </option>
      ))}
      {omitted > 0 && <option disabled>{`There was no room for ${count(omitted)} more`}</option>}
    </select>
  );

  return (
    <section class="report accesses" aria-label="Accesses">
      <div class="report-head">
        <p class="outcome" role="status">
          <span class={`sign ${tone}`} aria-hidden="true" />
          <strong>{title}</strong> <span class="muted">{detail}</span>
        </p>
        {editedSinceRun(state) && (
          <div class="report-tools">
            <span class="edited">Edited since</span>
            <button type="button" class="button small" onClick={playground.drawAgain}>
              Draw again
            </button>
          </div>
        )}
      </div>
      <Places.Provider value={{ files: state.shown.files, jump }}>
        {launch ? (
          <Launch
            launch={launch}
            error={error}
            given={given}
            onGiven={(name, width) => setGiven(new Map(given).set(name, width))}
            chooser={chooser}
          >
            {rest}
          </Launch>
        ) : (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it
          <div class="report-body" data-panel="accesses" tabIndex={0}>
            {run.end && run.accesses && (
              <p class="muted">No thread was given any work, so there is nothing to draw.</p>
            )}
            {rest}
          </div>
        )}
      </Places.Provider>
    </section>
  );
}

const firstError = ({ findings }: Run) => findings.find(({ severity }) => severity === "error");

function summarizeAccesses(run: Run): Summary {
  const usual = summarize(run);
  if (!run.end) return usual.title === "Running" ? { ...usual, title: "Drawing" } : usual;
  if (usual.tone === "good")
    return { tone: "good", title: "Accesses", detail: "which thread read and wrote which element" };
  const error = firstError(run);
  return run.accesses && error ? { tone: "bad", title: "Accesses", detail: error.message } : usual;
}
