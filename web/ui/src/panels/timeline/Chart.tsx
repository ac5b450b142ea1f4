import { firstIndex } from "../../state/moments";
import type { Scene } from "../../state/scene";
import { type Interval, type TimeRange, ticks } from "./range";
import { stretches } from "./tracks";

const AXIS = 20;
const ROW = { least: 3, most: 24, labelled: 14 };
/** Rows shrink to keep the chart within this height, as far as they can. */
const HEIGHT = 360;
const CHAR_WIDTH = 6.7;

export interface Row<Bar extends Interval> {
  /** In order of time. */
  readonly bars: readonly Bar[];
  /** A row that is too low for its label has the other, which on the first of a group names them all. */
  readonly label: string;
  readonly crowdedLabel: string;
  readonly opensGroup: boolean;
  readonly groupSize: number;
}

/** What a timeline shows, and how its bars look. */
export interface Subject<Bar extends Interval> {
  scene: Scene;
  rows: readonly Row<Bar>[];
  /** The stretches whose bars are missing, and what is written across each. */
  gaps: readonly TimeRange[];
  gapText: string;
  /** Moments that get a line across all rows. */
  flags?: readonly { readonly time: number; readonly text: string }[];
  /** Tells a bar from the others of its row, from one sample to the next. */
  idOf(bar: Bar): number;
  textOf(bar: Bar): string;
  /** The bar's CSS class. */
  toneOf(bar: Bar): string;
}

interface Geometry {
  /** Where the bars begin, past the labels, and how far they reach. */
  readonly left: number;
  readonly width: number;
  readonly height: number;
  readonly rows: readonly { readonly top: number; readonly height: number; readonly label: string }[];
}

export function chartGeometry(tracks: readonly Row<Interval>[], width: number): Geometry {
  const usual = Math.min(Math.max(Math.floor(HEIGHT / tracks.length), ROW.least), ROW.most);
  let bottom = AXIS;
  const rows = tracks.map((track) => {
    const height = Math.max(usual, ROW.labelled / track.groupSize);
    const label = height >= ROW.labelled ? track.label : track.crowdedLabel;
    const top = bottom + (track.opensGroup ? 3 : 0);
    bottom = top + height;
    return { top, height, label };
  });
  const left = Math.ceil(CHAR_WIDTH * Math.max(0, ...rows.map(({ label }) => label.length))) + 8;
  return { left, width: Math.max(width - left - 2, 1), height: bottom + 2, rows };
}

interface Props<Bar extends Interval> extends Subject<Bar> {
  geometry: Geometry;
  range: TimeRange;
  picked?: { track: number; bar?: Bar };
}

/** All the bars of a kind are one path, so that thousands cost little more than one. */
export function Chart<Bar extends Interval>(props: Props<Bar>) {
  const { scene, rows: tracks, range, picked, gaps, gapText, idOf, textOf, toneOf } = props;
  const { left, width, height, rows } = props.geometry;
  const x = (time: number) =>
    Math.min(Math.max(((time - range.from) * width) / (range.to - range.from), 0), width);
  const box = (track: number, from: number, to: number) => {
    const { top, height } = rows[track] ?? { top: 0, height: 0 };
    const margin = height >= 8 ? 1.5 : 0.5;
    const [start, end] = [Math.round(from * 10) / 10, Math.round(to * 10) / 10];
    return `M${start} ${top + margin}H${end}v${height - 2 * margin}H${start}z`;
  };
  const path = (barsOf: (track: Row<Bar>) => readonly Bar[]) =>
    tracks
      .flatMap((track, i) => stretches(barsOf(track), range, width).map((ends) => box(i, ...ends)))
      .join("");

  const now = scene.moment.time_ns;
  const underWay = ({ bars }: Row<Bar>) => {
    const bar = bars[firstIndex(bars, (bar) => bar.unfinished === true || bar.end_ns > now)];
    return bar && bar.start_ns <= now && !bar.unfinished ? [bar] : [];
  };
  const numbers = tracks.flatMap(({ bars }, i) => {
    const row = rows[i];
    if (!row || row.height < ROW.labelled) return [];
    const shown = bars.slice(
      firstIndex(bars, (bar) => bar.end_ns >= range.from),
      firstIndex(bars, (bar) => bar.start_ns > range.to),
    );
    return shown
      .filter((bar) => x(bar.end_ns) - x(bar.start_ns) > CHAR_WIDTH * textOf(bar).length + 4)
      .map((bar) => (
        <text key={`${i} ${idOf(bar)}`} class="number" x={x(bar.start_ns) + 4} y={row.top + row.height / 2}>
          {textOf(bar)}
        </text>
      ));
  });
  const marks = ticks(range, width / 90);
  const flags = (props.flags ?? []).filter(({ time }) => time >= range.from && time <= range.to);
  const covers = (flag: { time: number; text: string }, time: number, label: string) =>
    x(flag.time) > x(time) && x(flag.time) - x(time) < CHAR_WIDTH * (flag.text.length + label.length + 2);

  return (
    <svg width={left + width + 2} height={height} aria-hidden="true">
      {rows.map(
        ({ top, height, label }, i) =>
          label && (
            <text key={i} x={left - 8} y={top + Math.max(height, ROW.labelled) / 2} text-anchor="end">
              {label}
            </text>
          ),
      )}
      <g transform={`translate(${left})`}>
        <path class="track" d={rows.map((_, i) => box(i, 0, width)).join("")} />
        <path class="grid" d={marks.map(({ time }) => `M${x(time).toFixed(1)} 2V${height}`).join("")} />
        {marks.map(
          ({ time, label }) =>
            x(time) + CHAR_WIDTH * label.length < width &&
            !flags.some((flag) => covers(flag, time, label)) && (
              <text key={time} x={x(time) + 4} y={9}>
                {label}
              </text>
            ),
        )}
        {gaps.map(
          ({ from, to }) =>
            x(to) - x(from) > 100 && (
              <text key={from} x={(x(from) + x(to)) / 2} y={(AXIS + height) / 2} text-anchor="middle">
                {gapText}
              </text>
            ),
        )}
        {[...new Set(tracks.flatMap(({ bars }) => bars.map(toneOf)))]
          .sort()
          .reverse()
          .map((tone) => (
            <path
              key={tone}
              class={tone}
              d={path(({ bars }) => bars.filter((bar) => toneOf(bar) === tone && !bar.unfinished))}
            />
          ))}
        {scene.past && <path class="running" d={path(underWay)} />}
        <path
          class="running unfinished"
          d={path(({ bars }) => bars.slice(-1).filter((bar) => bar.unfinished))}
        />
        {numbers}
        {flags.map(({ time, text }, i) => {
          // The text stands before its line, where the one before leaves room.
          const room = x(time) - (i > 0 ? x(flags[i - 1]?.time ?? 0) : 0);
          return (
            <g key={i} class="flag">
              <path d={`M${x(time)} 2V${height}`} />
              {room > CHAR_WIDTH * text.length + 6 && (
                <text x={x(time) - 3} y={9} text-anchor="end">
                  {text}
                </text>
              )}
            </g>
          );
        })}
        {picked?.bar && picked.bar.end_ns >= range.from && picked.bar.start_ns <= range.to && (
          <path class="picked" d={box(picked.track, x(picked.bar.start_ns), x(picked.bar.end_ns))} />
        )}
        {scene.past && <path class="future" d={`M${x(now)} ${AXIS}H${width}V${height}H${x(now)}z`} />}
        {scene.past && now >= range.from && now <= range.to && (
          <path class="now" d={`M${x(now)} ${AXIS - 2}V${height}`} />
        )}
      </g>
    </svg>
  );
}
