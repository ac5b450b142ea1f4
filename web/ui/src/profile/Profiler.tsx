// The profiler's side of the page, which is a chunk that loads on demand.

import type { Playground } from "../controller/playground";
import { count } from "../format";
import { Findings } from "../panels/finding/Findings";
import { Output } from "../panels/Output";
import { Places } from "../panels/PlaceLink";
import type { Budget, Place, Profile } from "../protocol";
import { editedSinceRun, type State } from "../state/app";
import { spending } from "../state/costs";
import type { Run } from "../state/run";
import { type Summary, summarize } from "../state/summary";
import { Changes } from "./Changes";
import { Costs } from "./Costs";

interface Props {
  playground: Playground;
  state: State;
  run: Run;
  budget?: Budget;
}

export function Profiler({ playground, state, run, budget = {} }: Props) {
  const { tone, title, detail } = summarizeProfile(run, budget);
  const jump = (to: Place) => playground.dispatch({ type: "jumped", to });
  const { profile } = run;
  const { baseline, shown } = state;
  const failed = run.end?.status !== 0 || run.end.stopped === true;
  const pin = (profile: Profile) =>
    playground.dispatch({ type: "pinned", baseline: { profile, title: shown.title, failed } });
  // Errors go above the costs, except failed expects: an exercise starts with those, and they must not push its costs
  // out of view.
  const urgent = run.findings.some(({ severity, kind }) => severity === "error" && kind !== "expect");
  const findings = <Findings findings={run.findings} />;
  return (
    <section class="report" aria-label="Profiler">
      <div class="report-head">
        <p class="outcome" role="status">
          <span class={`sign ${tone}`} aria-hidden="true" />
          <strong>{title}</strong> <span class="muted">{detail}</span>
        </p>
        <div class="report-tools">
          {editedSinceRun(state) && (
            <>
              <span class="edited">Edited since</span>
              <button type="button" class="button small" onClick={() => playground.profileAgain()}>
                Count again
              </button>
            </>
          )}
          {profile && run.end && profile !== baseline?.profile && (
            <button type="button" class="button small" onClick={() => pin(profile)}>
              Pin as baseline
            </button>
          )}
        </div>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <div class="report-body" tabIndex={0}>
        <Places.Provider value={{ files: state.shown.files, jump }}>
          {urgent && findings}
          {profile && baseline && <Changes playground={playground} baseline={baseline} profile={profile} />}
          {profile && <Costs playground={playground} state={state} profile={profile} />}
          {!urgent && findings}
          {run.printed > 0 && <Output scene={{ run, moment: { outputs: run.printed }, past: false }} />}
        </Places.Provider>
      </div>
    </section>
  );
}

/**
 * The profiler's status line. It leaves out the simulated time, which beside the counts would be mistaken for a GPU's.
 */
function summarizeProfile(run: Run, budget: Budget): Summary {
  const usual = summarize(run);
  if (usual.tone !== "good") return usual;
  const limits = spending(budget, run.profile);
  const over = limits.find(({ spent = 0, most }) => spent > most);
  if (!over)
    return {
      tone: "good",
      title: "Counted",
      detail: limits.length > 0 ? "within the budget, for this input" : "on the simulator",
    };
  const detail = `${over.title.toLowerCase()}: ${count(over.spent ?? 0)}, and the budget is ${count(over.most)}`;
  return { tone: "bad", title: "Over budget", detail };
}
