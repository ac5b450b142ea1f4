import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { count } from "../format";
import type { AccessMark, FindingKind, LaunchAccesses } from "../protocol";
import { Icon } from "../shell/Icon";
import { volume } from "../state/threads";
import { Details } from "./Details";
import {
  blockOf,
  fitsEveryBlock,
  guessRowWidths,
  isThread,
  KINDS,
  opening,
  type Pick,
  phasesOf,
  placeOf,
  touchesOf,
} from "./model";
import { Picture } from "./Picture";
import { sceneOf } from "./scene";
import { blockNoun, describeCut, MARKS, nameBlock } from "./words";

interface Props {
  launch: LaunchAccesses;
  /** The kind of the run's first error. */
  error: FindingKind | undefined;
  /** The row widths that the user has given, by the array's name. 0 turns off one that was guessed. */
  given: ReadonlyMap<string, number>;
  onGiven(name: string, width: number): void;
  /** What stands before the picture's own choices, and after the picture. */
  chooser: ComponentChildren;
  children: ComponentChildren;
}

const MOST_LISTED_BLOCKS = 1024;

/** One launch's picture, with the choices of what it shows. */
export function Launch({ launch, error, given, onGiven, chooser, children }: Props) {
  const touches = useMemo(() => touchesOf(launch), [launch]);
  const guessed = useMemo(() => guessRowWidths(launch, touches), [launch, touches]);
  const first = useMemo(() => opening(launch, touches, error), [launch, touches, error]);
  // A choice holds only for the launch in which it was made.
  const [chosen, keep] = useState({ ...first, launch });
  const { scope, pick } = chosen.launch === launch ? chosen : first;
  const setChosen = (next: typeof first) => keep({ ...next, launch });
  const scene = useMemo(() => {
    const widths = launch.arrays.map(({ name }, i) => (given.get(name) ?? guessed[i]) || undefined);
    return sceneOf(launch, touches, scope, widths);
  }, [launch, touches, scope, given, guessed]);
  const phases = useMemo(() => phasesOf(touches, scope), [touches, scope]);

  const onPick = (pick: Pick) =>
    setChosen({
      pick,
      scope: isThread(pick) && pick.block !== scope.block ? { ...scope, block: pick.block } : scope,
    });
  const showBlock = (block: number | undefined) =>
    setChosen({
      scope: { block: block ?? scope.block, everyBlock: block === undefined },
      pick: isThread(pick) ? { ...pick, block: block ?? pick.block } : pick,
    });
  const showMark = (mark: AccessMark) =>
    setChosen({
      scope: { block: blockOf(launch, touches, mark) ?? scope.block, everyBlock: scope.everyBlock },
      pick: placeOf(launch, mark),
    });
  const blocks = new Set([...Array(Math.min(launch.blocks, MOST_LISTED_BLOCKS)).keys(), scope.block]);
  const noun = blockNoun(launch);
  const cut = describeCut(launch);

  return (
    <>
      <div class="access-choices">
        {chooser}
        {volume(launch.shape.grid) > 1 && (
          <select
            class="small"
            aria-label={launch.tickets ? "Ticket" : "Block"}
            value={scope.everyBlock ? "" : String(scope.block)}
            onChange={({ currentTarget: { value } }) => showBlock(value ? Number(value) : undefined)}
          >
            {fitsEveryBlock(launch) && <option value="">{`every ${noun}`}</option>}
            {[...blocks].map((block) => (
              <option key={block} value={block}>
                {nameBlock(launch, block)}
              </option>
            ))}
          </select>
        )}
        {phases.length > 1 && (
          <Phases
            phases={phases}
            value={scope.phase}
            onChange={(phase) => setChosen({ pick, scope: { ...scope, phase } })}
          />
        )}
      </div>
      <div class="report-body" data-panel="accesses">
        <Legend launch={launch} pick={pick} block={scope.block} onMark={showMark} />
        {cut && <p class="access-note">{cut}</p>}
        {launch.marks.some(({ kind }) => kind === "bounds" || kind === "misaligned") && (
          <p class="access-note">
            The run ended at the marked access, so other threads may not have finished.
          </p>
        )}
        <Picture
          scene={scene}
          pick={pick}
          onPick={onPick}
          onRowWidth={(array, width) => onGiven(launch.arrays[array]?.name ?? "", width ?? 0)}
        />
        {children}
      </div>
      <Details scene={scene} pick={pick} onPick={onPick} />
    </>
  );
}

interface PhasesProps {
  phases: readonly number[];
  value: number | undefined;
  onChange(phase: number | undefined): void;
}

function Phases({ phases, value, onChange }: PhasesProps) {
  const options = [undefined, ...phases];
  const position = Math.max(options.indexOf(value), 0);
  const step = (label: string, icon: "back" | "forward", by: number) => (
    <button
      type="button"
      class="button small square"
      aria-label={label}
      title={label}
      onClick={() => onChange(options.at((position + by) % options.length))}
    >
      <Icon name={icon} />
    </button>
  );
  return (
    <div class="phases">
      {step("Previous phase", "back", -1)}
      <select
        class="small"
        aria-label="Phase"
        title="A phase is what the threads do between two barriers"
        value={position}
        onChange={({ currentTarget }) => onChange(options[currentTarget.selectedIndex])}
      >
        {options.map((phase, i) => (
          <option key={i} value={i}>
            {phase === undefined
              ? `all ${count(phases.length)} phases`
              : phase === 0
                ? "before any barrier"
                : `after barrier ${phase}`}
          </option>
        ))}
      </select>
      {step("Next phase", "forward", 1)}
    </div>
  );
}

interface LegendProps {
  launch: LaunchAccesses;
  pick: Pick;
  block: number;
  onMark(mark: AccessMark): void;
}

/** The key to the cells. Each kind of mark is a button that goes to its next element. */
function Legend({ launch, pick, block, onMark }: LegendProps) {
  const keyOf = ({ array, index }: { array: number; index: number }, block?: number) =>
    [array, index, launch.arrays[array]?.shared && block].join();
  return (
    <ul class="access-legend">
      {KINDS.map((kind) => {
        const marks = launch.marks.filter((mark) => mark.kind === kind);
        const places = new Map(
          marks.map((mark) => [keyOf(placeOf(launch, mark), mark.by?.[0]?.block), mark]),
        );
        const position = isThread(pick) ? -1 : [...places.keys()].indexOf(keyOf(pick, block));
        const next = [...places.values()][(position + 1) % places.size];
        return (
          next && (
            <li key={kind}>
              <button
                type="button"
                class="button small"
                title="Go to the next one"
                onClick={() => onMark(next)}
              >
                <span class="badge" aria-hidden="true">
                  {MARKS[kind].sign}
                </span>
                {`${count(places.size)}${launch.more_marks ? " or more" : ""} ${MARKS[kind].name}`}
              </button>
            </li>
          )
        );
      })}
      <li>
        <span class="swatch read" /> read
      </li>
      <li>
        <span class="swatch written" /> written
      </li>
      {launch.sites.some(({ access }) => access === "atomic") && (
        <li>
          <span class="swatch written atomic" /> atomic
        </li>
      )}
      <li class="muted">in its thread's colour, or grey for several. Pick any thread or element.</li>
    </ul>
  );
}
