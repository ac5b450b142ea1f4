// The debugger's side of the page, which is a chunk that loads on demand.

import { useContext, useMemo } from "preact/hooks";
import type { Playground } from "../controller/playground";
import { formatPlace, plural } from "../format";
import { Debugging } from "../panels/finding/DebugThis";
import { Findings } from "../panels/finding/Findings";
import { OfCuda } from "../panels/kind";
import { Output } from "../panels/Output";
import { Fold } from "../panels/Panel";
import { Places } from "../panels/PlaceLink";
import type { Finding, Place } from "../protocol";
import { editedSinceRun, editsSinceRun, type State } from "../state/app";
import { rowsOf } from "../state/lanes";
import { isLive, type Run } from "../state/run";
import { afterEdits, loosenRequest, type Session, showsRegisters } from "../state/session";
import type { View } from "../state/view";
import { Breakpoints } from "./Breakpoints";
import { Lanes } from "./Lanes";
import { Memory } from "./Memory";
import type { StopProps } from "./props";
import { Scrubber } from "./Scrubber";
import { Stack } from "./Stack";
import { Steps } from "./Steps";
import { Values } from "./Values";
import { sentence, spanName, summarizeSession, threadName } from "./words";

interface Props {
  playground: Playground;
  state: State;
  run: Run;
  session: Session;
}

export function Debugger({ playground, state, run, session }: Props) {
  const { dispatch } = playground;
  const { request, fixed } = session;
  const edits = editsSinceRun(state);
  const now = useMemo(() => session.now && afterEdits(session.now, edits), [session.now, edits]);
  const live = isLive(run);
  const { tone, title, detail } = summarizeSession(run, { ...session, now });
  const optimised = now?.optimised ?? request.optimised === true;
  const again = (wanted = request.optimised) => {
    // Edited files, or a switch to the unoptimised build, will not reproduce the same threads and bytes, so any case at
    // the finding's lines will do.
    const differs = editedSinceRun(state) || (wanted === false && !request.optimised);
    playground.debug(
      { ...(differs ? loosenRequest(request, edits) : request), optimised: wanted },
      { fixed, args: run.mode.args },
    );
  };
  const places = { files: state.shown.files, jump: (to: Place) => dispatch({ type: "jumped", to }) };
  const debug = (finding: Finding, side: number) => {
    dispatch({ type: "moved", move: { move: "finding", finding: run.findings.indexOf(finding), side } });
    document.querySelector(".debugger .report-body")?.scrollTo(0, 0);
  };
  const about = now?.bytes && `the finding is about ${spanName(now, now.bytes)}, which Memory shows`;
  const words = session.refusal ?? (now?.message && edits.text(now.message, now.place.file)) ?? about;

  return (
    <section class="report debugger" aria-label="Debugger" aria-busy={live && Boolean(!now || session.sent)}>
      <div class="report-head">
        <p class="outcome" role="status">
          <span class={`sign ${tone}`} aria-hidden="true" />
          <strong>{title}</strong> <span class="muted">{detail}</span>
        </p>
        <div class="report-tools">
          {now && live && session.recording !== undefined && (
            <button type="button" class="button small" onClick={() => playground.control({ do: "pause" })}>
              Pause
            </button>
          )}
          {editedSinceRun(state) && (
            <span class="edited" title="This is a recording of the files as they were.">
              Out of date
            </span>
          )}
          {(editedSinceRun(state) || !live) && (
            <button type="button" class="button small" onClick={() => again()}>
              Record again
            </button>
          )}
          <label class="switch" title="Record the build that Run uses. It has registers, and no variables.">
            Optimised
            <input
              type="checkbox"
              role="switch"
              aria-checked={optimised}
              checked={optimised}
              onChange={() => again(!optimised)}
            />
          </label>
        </div>
      </div>
      {now && live && <Steps dispatch={dispatch} />}
      <div role="status">{words && <p class="debug-words">{sentence(words)}</p>}</div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <div class="report-body" tabIndex={0}>
        <Places.Provider value={places}>
          {session.notice && <p class="card finding warning">{sentence(session.notice)}</p>}
          {now && live && <Panels session={session} now={now} state={state} dispatch={dispatch} />}
          {now && live && <Output scene={{ run, moment: now, past: false }} aside="so far" />}
          <Debugging.Provider value={now && live ? { began: true, debug } : undefined}>
            <Findings findings={run.findings} />
          </Debugging.Provider>
        </Places.Provider>
      </div>
      {now && live && <Scrubber session={session} now={now} dispatch={dispatch} />}
    </section>
  );
}

function Panels({ state, ...props }: StopProps & { state: State }) {
  const { session, now, dispatch } = props;
  const { before, inspection, watchpoints } = session;
  const { breakpoints = [] } = state;
  const fold = {
    view: inspection.view,
    setView: (change: View) =>
      dispatch({ type: "inspectionChanged", change: { view: { ...inspection.view, ...change } } }),
  };
  // Preact skips an element that is the same object as before, so typing does not redraw a thousand warps.
  const lanes = useMemo(() => <Lanes now={now} dispatch={dispatch} />, [now, dispatch]);
  const frame = now.stack[now.frame];

  const cuda = useContext(OfCuda);
  const stops = (
    <Fold
      {...fold}
      name="breakpoints"
      title="Breakpoints"
      aside={`${plural(breakpoints.length, "line")}, ${plural(watchpoints.length, "watched word")}`}
      openAtFirst
    >
      <Breakpoints {...props} breakpoints={breakpoints} edits={editsSinceRun(state)} />
    </Fold>
  );
  if (cuda && now.nodes.length === 0)
    return (
      <>
        <p class="card muted">
          No kernel is running at this point. The debugger steps through kernels, and not the host's code.
        </p>
        <div class="folds">{stops}</div>
      </>
    );

  return (
    <div class="folds">
      <Fold {...fold} name="lanes" title={cuda ? "Threads" : "Lanes"} aside={threadName(now)} openAtFirst>
        {lanes}
      </Fold>
      <Fold
        {...fold}
        name="variables"
        title="Variables"
        aside={frame && `${frame.function} at ${formatPlace(frame)}`}
        openAtFirst
      >
        <Stack {...props} />
        {now.variables.length > 0 ? (
          <Values {...props} label="Variables" rows={rowsOf("variables", now, before)} />
        ) : (
          <p class="muted">
            {now.optimised
              ? `The optimised build has no ${cuda ? "C++" : "C"} variables. See its registers.`
              : "This thread is in none of your functions."}
          </p>
        )}
      </Fold>
      <Fold
        {...fold}
        name="registers"
        title="Registers"
        aside="of the PTX"
        openAtFirst={showsRegisters(session)}
      >
        {now.registers ? (
          <Values {...props} label="Registers" rows={rowsOf("registers", now, before)} />
        ) : (
          <p class="muted">No register holds a value here.</p>
        )}
      </Fold>
      <Fold {...fold} name="words" title="Memory" aside="click a word to choose it" openAtFirst>
        <Memory {...props} />
      </Fold>
      {stops}
    </div>
  );
}
