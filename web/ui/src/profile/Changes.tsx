// How a profile differs from the pinned baseline. The server compares them, as the command does.
import { useEffect, useState } from "preact/hooks";
import type { Playground } from "../controller/playground";
import { count, formatPlace } from "../format";
import { Panel } from "../panels/Panel";
import type { CountChange, Hunk, KernelChange, LineChange, Profile, ProfileComparison } from "../protocol";
import { type Baseline, figure } from "../state/costs";

const SHOWN_LINES = 200;
const SHOWN_KERNELS = 20;
const SHOWN_DIFF_LINES = 2000;

interface Props {
  playground: Playground;
  baseline: Baseline;
  profile: Profile;
}

export function Changes({ playground, baseline, profile }: Props) {
  const [answer, setAnswer] = useState<ProfileComparison | Error>();
  const [tries, setTries] = useState(0);
  const isPinned = profile === baseline.profile;
  useEffect(() => {
    setAnswer(undefined);
    if (isPinned) return;
    let wanted = true;
    const take = (result: ProfileComparison | Error) => wanted && setAnswer(result);
    playground.api.compare(baseline.profile, profile).then(take, take);
    return () => {
      wanted = false;
    };
  }, [baseline, profile, tries]);

  return (
    <Panel
      title="Against the baseline"
      aside={
        <button
          type="button"
          class="button quiet small"
          onClick={() => playground.dispatch({ type: "pinned" })}
        >
          Unpin
        </button>
      }
    >
      <p class="costs-note muted">
        {isPinned
          ? "This profile is the baseline. Edit the code and profile it again, to see what changes."
          : `The baseline is a profile of ${baseline.title}. A smaller count is not always less time on a GPU.`}
        {baseline.failed && " Its run did not pass, so its counts may be cut short."}
      </p>
      {answer instanceof Error ? (
        <p class="costs-note" role="alert">
          {answer.message}{" "}
          <button type="button" class="link" onClick={() => setTries(tries + 1)}>
            Try again
          </button>
        </p>
      ) : (
        answer && <Differences comparison={answer} />
      )}
    </Panel>
  );
}

function Differences({ comparison }: { comparison: ProfileComparison }) {
  const { total, kernels, lines, ptx, unlisted } = comparison;
  // A lone kernel's table would repeat the total's.
  const repeats =
    kernels.length === 1 &&
    JSON.stringify(kernels[0]?.changes.slice(0, total.length)) === JSON.stringify(total);
  return (
    <>
      {kernels.length + lines.length === 0 && <p class="costs-note">No count differs from the baseline's.</p>}
      {lines.length > 0 && <Lines comparison={comparison} />}
      {total.length > 0 && !repeats && <Totals title="In all" changes={total} />}
      {kernels.slice(0, SHOWN_KERNELS).map((kernel) => (
        <Totals key={titleOf(kernel)} title={titleOf(kernel)} changes={kernel.changes} />
      ))}
      {ptx.length > 0 && <Diff hunks={ptx} />}
      {ptx.length === 0 && (
        <p class="costs-note">
          {unlisted ? "The PTX is too large to compare." : "The PTX is the same, but for its numbering."}
        </p>
      )}
    </>
  );
}

function titleOf({ before, after }: KernelChange): string {
  if (!before) return `${after}, which the baseline does not run`;
  if (!after) return `${before}, which only the baseline runs`;
  return before === after ? after : `${after}, against ${before}`;
}

const difference = ({ before, after }: CountChange) =>
  `${after > before ? "+" : "−"}${figure(Math.abs(after - before))}`;

function Totals({ title, changes }: { title: string; changes: readonly CountChange[] }) {
  return (
    <div class="card costs changes">
      <table aria-label={`Changes: ${title}`}>
        <thead>
          <tr>
            {[title, "Baseline", "Now", "Change"].map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {changes.map((change) => (
            <tr key={change.count}>
              <th scope="row">{change.title}</th>
              <td>{figure(change.before)}</td>
              <td>{figure(change.after)}</td>
              <td>{difference(change)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Lines({ comparison: { lines, columns, total } }: { comparison: ProfileComparison }) {
  const cells = (changes: readonly CountChange[]) =>
    columns.map((column) => {
      const change = changes.find(({ count }) => count === column.count);
      return (
        <td key={column.count} title={change && `${figure(change.before)} → ${figure(change.after)}`}>
          {change && difference(change)}
        </td>
      );
    });
  const isAlike = (key: (line: LineChange) => unknown) => new Set(lines.map(key)).size === 1;
  const oneFile = isAlike(({ before, after }) => (after ?? before)?.file);
  const oneKernel = isAlike(({ kernel }) => kernel);
  const row = ({ kernel, before, after, edit, source, changes }: LineChange) => {
    const place = after ?? before;
    const where = place && (oneFile ? place.line : formatPlace(place));
    return (
      <tr key={`${kernel} ${edit} ${where}`}>
        <th scope="row" title={before && `${formatPlace(before)} in the baseline`}>
          <span class="muted">{[!oneKernel && kernel, where, edit].filter(Boolean).join(" ")}</span>{" "}
          <code>{source}</code>
        </th>
        {cells(changes)}
      </tr>
    );
  };
  return (
    <>
      <div class="card costs changes">
        <table aria-label="Changes by line">
          <thead>
            <tr>
              <th scope="col">Line</th>
              {columns.map(({ count, title }) => (
                <th key={count} scope="col">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            <tr class="total">
              <th scope="row">All lines</th>
              {cells(total)}
            </tr>
            {lines.slice(0, SHOWN_LINES).map(row)}
          </tbody>
        </table>
      </div>
      {lines.length > SHOWN_LINES && (
        <p class="costs-note muted">{`${count(lines.length - SHOWN_LINES)} more lines changed less.`}</p>
      )}
    </>
  );
}

function Diff({ hunks }: { hunks: readonly Hunk[] }) {
  const lines = hunks.flatMap((hunk) => [
    `@@ ${hunk.function}${hunk.place ? `, ${formatPlace(hunk.place)}` : ""}`,
    ...hunk.lines,
  ]);
  const starting = (sign: string) => count(lines.filter((line) => line.startsWith(sign)).length);
  const draw = (line: string) => {
    if (line.startsWith("+")) return <ins>{line}</ins>;
    if (line.startsWith("-")) return <del>{line}</del>;
    return <span class={line.startsWith("@") ? "muted" : undefined}>{line}</span>;
  };
  return (
    <details class="ptx-diff" open>
      <summary>{`PTX, in the present numbering: +${starting("+")} −${starting("-")}`}</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <pre class="card" tabIndex={0}>
        {lines.slice(0, SHOWN_DIFF_LINES).map(draw)}
      </pre>
      {lines.length > SHOWN_DIFF_LINES && (
        <p class="costs-note muted">{`${count(lines.length - SHOWN_DIFF_LINES)} more lines are left out.`}</p>
      )}
    </details>
  );
}
