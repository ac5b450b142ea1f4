import { Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Playground } from "../controller/playground";
import { count, formatPlace, plural } from "../format";
import { WARP_LANES } from "../messages";
import { Panel } from "../panels/Panel";
import type { Counts, Profile, ProfileLine } from "../protocol";
import { editsSinceRun, type State } from "../state/app";
import { sameLine } from "../state/breakpoints";
import {
  bankConflicts,
  byKernel,
  MEASURES,
  type Measure,
  measureOf,
  ownLines,
  totalOf,
  wastedSectors,
} from "../state/costs";
import { Kernels } from "./Kernels";
import { Banks, Sectors } from "./Request";

const SHOWN_LINES = 200;
/** A shorter bar would look like a speck. */
const LEAST_SHARE = 0.04;

const ratio = (a: number, b: number) => String(Number((a / b).toFixed(1)));

/** A column's text is false for a line that has no operation of that kind. */
const COLUMNS: { measure: Measure; title: string; text(c: Counts): string | false }[] = [
  { measure: "instructions", title: "Warp instructions", text: (c) => count(c.instructions) },
  {
    measure: "idle",
    title: "Lanes active",
    text: (c) =>
      c.instructions > 0 && `${Math.floor((100 * c.active_lanes) / (WARP_LANES * c.instructions))}%`,
  },
  {
    measure: "sectors",
    title: "Sectors (ideal)",
    text: (c) =>
      c.global_requests > 0 &&
      `${ratio(c.global_sectors, c.global_requests)} (${ratio(c.ideal_sectors, c.global_requests)})`,
  },
  {
    measure: "conflicts",
    title: "Bank conflicts",
    text: (c) => c.shared_requests > 0 && count(bankConflicts(c)),
  },
  { measure: "wait", title: "Barrier wait", text: (c) => c.barriers > 0 && count(c.barrier_wait_ns) },
];

/** The lines, costliest first, under their kernels if they have any. The chosen one opens to show its addresses. */
export function Costs({
  playground: { dispatch },
  state,
  profile,
}: {
  playground: Playground;
  state: State;
  profile: Profile;
}) {
  const { profiledLine } = state;
  const measure = measureOf(state.shown.layout.panes);
  const { of } = MEASURES[measure];
  const all = ownLines(profile).sort((a, b) => of(b) - of(a) || b.instructions - a.instructions);
  const lines = all.filter(
    (line, index) => index < SHOWN_LINES || (profiledLine && sameLine(line, profiledLine)),
  );
  const total = totalOf(all);
  const kernels = [...byKernel(all)]
    .map(([kernel, lines]) => [kernel, totalOf(lines)] as const)
    .sort(([, a], [, b]) => of(b) - of(a));
  const oneFile = all.every(({ file }) => file === all[0]?.file);
  const choose = (measure: string) => dispatch({ type: "viewed", change: { measure } });

  const drawing = useRef<HTMLTableRowElement>(null);
  useLayoutEffect(() => {
    drawing.current?.scrollIntoView({ block: "nearest" });
    drawing.current?.previousElementSibling?.scrollIntoView({ block: "nearest" });
  }, [profiledLine]);

  const cells = (counts: Counts, heated: boolean) =>
    COLUMNS.map(({ measure, text }) => {
      const share = heated ? MEASURES[measure].of(counts) / Math.max(MEASURES[measure].of(total), 1) : 0;
      return (
        <td key={measure} style={{ "--share": share < LEAST_SHARE ? 0 : share }}>
          {text(counts)}
        </td>
      );
    });

  const row = (line: ProfileLine) => {
    const chosen =
      profiledLine !== undefined &&
      sameLine(line, profiledLine) &&
      (profiledLine.kernel ?? line.kernel) === line.kernel;
    const opens = Boolean(line.global ?? line.shared);
    const now = editsSinceRun(state).toCurrent(line);
    return (
      <Fragment key={formatPlace(line)}>
        <tr
          class={chosen ? "chosen" : undefined}
          ref={chosen && !opens ? drawing : undefined}
          onClick={() => dispatch({ type: "lineChosen", line: chosen ? undefined : line })}
        >
          <th scope="row">
            <button
              type="button"
              aria-expanded={opens ? chosen : undefined}
              title={`${formatPlace(now ?? line)} ${line.source?.trim() ?? ""}`}
            >
              <span class="muted">{now ? (oneFile ? now.line : formatPlace(now)) : "deleted"}</span>{" "}
              {line.source?.trim()}
            </button>
          </th>
          {cells(line, true)}
        </tr>
        {chosen && opens && (
          <tr class="requests" ref={drawing}>
            <td colSpan={COLUMNS.length + 1}>
              {line.global && <Sectors request={line.global} />}
              {line.shared && <Banks request={line.shared} />}
            </td>
          </tr>
        )}
      </Fragment>
    );
  };

  return (
    <Panel
      name="profile"
      title="Profile"
      aside={
        <label class="measure">
          Heat and order by
          <select class="small" value={measure} onChange={(event) => choose(event.currentTarget.value)}>
            {Object.entries(MEASURES).map(([key, { title }]) => (
              <option key={key} value={key}>
                {title}
              </option>
            ))}
          </select>
        </label>
      }
    >
      <p class="costs-note muted">
        Counts of PTX under NVIDIA's documented rules, not a GPU's time. Sectors are for each request, and a
        wait is in simulated instructions. Click a line with ▸ to see its addresses.
      </p>
      <p class="costs-note">
        {`In all: ${plural(total.global_sectors, "sector")}, ${count(wastedSectors(total))} beyond the ideal · ${plural(total.global_requests, "request")} to global memory, ${count(total.shared_requests)} to shared · ${plural(total.barriers, "warp")} at barriers`}
      </p>
      <div class="card costs">
        <table aria-label="Costs of lines">
          <thead>
            <tr>
              <th scope="col">Line</th>
              {COLUMNS.map((column) => (
                <th
                  key={column.measure}
                  scope="col"
                  aria-sort={column.measure === measure ? "other" : undefined}
                >
                  <button type="button" onClick={() => choose(column.measure)}>
                    {column.title}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            <tr class="total">
              <th scope="row">All lines</th>
              {cells(total, false)}
            </tr>
          </tbody>
          {kernels.map(([kernel, counts]) => (
            <tbody key={kernel}>
              {kernel && (
                <tr class="total kernel">
                  <th scope="rowgroup" title={kernel}>
                    {kernel} <small class="muted">{plural(counts.global_sectors, "sector")}</small>
                  </th>
                  {cells(counts, false)}
                </tr>
              )}
              {lines.filter((line) => (line.kernel ?? "") === kernel).map(row)}
            </tbody>
          ))}
        </table>
      </div>
      {all.length > lines.length && (
        <p class="costs-note muted">{`${count(all.length - lines.length)} more lines cost less.`}</p>
      )}
      <Kernels profile={profile} />
    </Panel>
  );
}
