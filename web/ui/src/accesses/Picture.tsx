import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count } from "../format";
import { useWidth } from "../panels/hooks";
import type { AccessArray } from "../protocol";
import { Cells, Rulers } from "./Cells";
import { layOut, neighbour, type Placed, type Point } from "./layout";
import { isThread, type Pick } from "./model";
import { indexIn, linksOf, pickOf, type Scene } from "./scene";
import { describeArray, nameBlock } from "./words";

interface Props {
  scene: Scene;
  pick: Pick;
  onPick(pick: Pick): void;
  onRowWidth(array: number, width: number | undefined): void;
}

/** More arrows than these would hide the cells. The rest of a pick's cells are only ringed. */
const MOST_ARROWS = 40;

export function Picture({ scene, pick, onPick, onRowWidth }: Props) {
  const id = useId();
  const [room, ref] = useWidth();
  const [pointedAt, setPointedAt] = useState<Pick>();
  const { placed, width, height } = useMemo(() => layOut(scene.sheets, room), [scene, room]);
  const { launch, sheets } = scene;
  const contents = useMemo(
    () =>
      sheets.map((sheet, i) => {
        const props = { scene, sheet, placed: placed[i] as Placed };
        return { cells: <Cells {...props} id={`${id}-${i}`} />, rulers: <Rulers {...props} /> };
      }),
    [scene, sheets, placed, id],
  );
  const ring = useRef<SVGRectElement>(null);
  const isDrawn = room > 0;
  useLayoutEffect(() => {
    if (isDrawn && pick) ring.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [pick, isDrawn]);

  const boxOf = (target: Pick): Box | undefined => {
    const i = sheets.findIndex((sheet) => indexIn(sheet, target) !== undefined);
    const sheet = placed[i];
    const at = sheet?.cells.get(isThread(target) ? target.thread : target.index);
    return sheet && at && { x: sheet.x + at.x, y: sheet.y + at.y, ...sheet.cell };
  };
  const picked = boxOf(pick);

  return (
    <div class="access-picture" ref={ref}>
      {room > 0 && (
        <svg width={width} height={height + 4} role="presentation">
          <defs>
            <marker
              id={`${id}-head`}
              viewBox="0 0 8 8"
              refX="7"
              refY="4"
              markerWidth="5"
              markerHeight="5"
              orient="auto"
            >
              <path d="M0 0L8 4L0 8z" />
            </marker>
          </defs>
          {sheets.map((sheet, i) => {
            const at = placed[i] as Placed;
            const active = indexIn(sheet, pick);
            const under = ({ target }: Event) => {
              const index = (target as Element).closest<SVGElement>("[data-index]")?.dataset.index;
              return index === undefined ? undefined : pickOf(sheet, Number(index));
            };
            const choose = (index: number | undefined) => index !== undefined && onPick(pickOf(sheet, index));
            const [first] = at.cells.keys();
            return (
              <g
                key={"block" in sheet ? sheet.block : `a${sheet.array}`}
                transform={`translate(${at.x} ${at.y})`}
              >
                {contents[i]?.rulers}
                <g
                  role="listbox"
                  class={at.cell.width < 14 ? "tiny" : undefined}
                  tabindex={0}
                  aria-label={
                    "block" in sheet
                      ? `Threads of ${nameBlock(launch, sheet.block)}`
                      : `Elements of ${launch.arrays[sheet.array]?.name}`
                  }
                  aria-activedescendant={picked && active !== undefined ? `${id}-${i}-${active}` : undefined}
                  onClick={(event) => onPick(under(event) ?? pick)}
                  onPointerOver={(event) => event.pointerType === "mouse" && setPointedAt(under(event))}
                  onPointerLeave={() => setPointedAt(undefined)}
                  onKeyDown={(event) => {
                    const next = neighbour(at, active ?? first ?? 0, event.key);
                    if (next === undefined) return;
                    event.preventDefault();
                    setPointedAt(undefined);
                    choose(active === undefined ? first : next);
                  }}
                >
                  {contents[i]?.cells}
                </g>
              </g>
            );
          })}
          <Arrows scene={scene} pick={pointedAt ?? pick} boxOf={boxOf} head={`url(#${id}-head)`} />
          {picked && (
            <rect class="picked" ref={ring} {...picked} rx={isThread(pick) ? picked.height / 2 : 4} />
          )}
        </svg>
      )}
      {room > 0 &&
        sheets.map((sheet, i) => {
          const { x, y, width, hidden } = placed[i] as Placed;
          const style = { left: `${x}px`, top: `${y}px`, width: `${width}px` };
          if ("block" in sheet)
            return (
              <p key={sheet.block} class="sheet-heading" style={style}>
                {!("block" in (sheets[i - 1] ?? {})) && <strong>Threads</strong>}
                <span class="muted">{nameBlock(launch, sheet.block)}</span>
              </p>
            );
          const array = launch.arrays[sheet.array] as AccessArray;
          const detail = `${hidden > 0 ? `no room for ${count(hidden)} used elements · ` : ""}${describeArray(launch, array, scene.scope.block)}`;
          return (
            <p key={`a${sheet.array}`} class="sheet-heading" style={style}>
              <strong class="mono">{array.name}</strong>
              <span class="muted" title={detail}>
                {detail}
              </span>
              <RowWidth of={array.name} value={sheet.rowWidth} onChange={(n) => onRowWidth(sheet.array, n)} />
            </p>
          );
        })}
    </div>
  );
}

interface RowWidthProps {
  of: string;
  value: number | undefined;
  onChange(width: number | undefined): void;
}

function RowWidth({ of, value, onChange }: RowWidthProps) {
  return (
    <label title="Draw it as a matrix, with so many elements in a row">
      <span aria-hidden="true">row</span>
      <input
        class="field small"
        inputMode="numeric"
        aria-label={`Row width of ${of}`}
        placeholder="–"
        value={value ?? ""}
        onInput={({ currentTarget }) => {
          const text = currentTarget.value.trim();
          if (/^([1-9]\d{0,8})?$/.test(text)) onChange(text ? Number(text) : undefined);
          else currentTarget.value = String(value ?? "");
        }}
      />
    </label>
  );
}

interface Box extends Point {
  readonly width: number;
  readonly height: number;
}

interface ArrowsProps {
  scene: Scene;
  pick: Pick;
  boxOf(pick: Pick): Box | undefined;
  head: string;
}

/** They go the way that the value goes: from an element to its reader, and from a writer to its element. */
function Arrows({ scene, pick, boxOf, head }: ArrowsProps) {
  const arrows = new Map<string, { from: Box; to: Box; other: Box; classes: string }>();
  const links = linksOf(scene, pick).sort((a, b) => Number(b.faulty) - Number(a.faulty));
  for (const { block, thread, array, index, site, faulty } of links) {
    const isHidden = scene.launch.arrays[array]?.shared && block !== scene.scope.block;
    const [by, element] = [boxOf({ block, thread }), boxOf({ array, index })];
    const reads = site.access === "read";
    const key = [block, thread, array, index, reads].join();
    if (isHidden || !by || !element || arrows.has(key)) continue;
    const classes = `${reads ? "reads" : "writes"}${faulty ? " faulty" : ""}`;
    const other = isThread(pick) ? element : by;
    arrows.set(
      key,
      reads ? { from: element, to: by, other, classes } : { from: by, to: element, other, classes },
    );
  }
  const all = [...arrows];
  // Where there are many, a sample from end to end shows their spread.
  const stride = Math.ceil(all.length / MOST_ARROWS);
  return (
    <g class={all.length > 12 ? "arrows many" : "arrows"}>
      {all.map(([key, { from, to, other, classes }], i) => (
        <g key={key} class={classes}>
          <rect {...other} rx={isThread(pick) ? 4 : other.height / 2} />
          {(i % stride === 0 || i < 2) && <path d={curve(from, to)} marker-end={head} />}
        </g>
      ))}
    </g>
  );
}

/** It leaves and enters by the facing edges of two cells. */
function curve(from: Box, to: Box): string {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const isUpright = Math.abs(dy) >= 2 * from.height && Math.abs(dy) > Math.abs(dx) / 6;
  const [x, y] = isUpright ? [0, Math.sign(dy)] : [Math.sign(dx), 0];
  // Off centre, a straight arrow misses the values in the cells that it crosses.
  const aside = isUpright && from.width > from.height ? 0.62 : 0;
  const edge = (box: Box, side: number) =>
    [box.x + (box.width * (1 + side * x + aside)) / 2, box.y + (box.height * (1 + side * y)) / 2] as const;
  const [[x0, y0], [x1, y1]] = [edge(from, 1), edge(to, -1)];
  const [pullX, pullY] = [(x * Math.abs(x1 - x0)) / 2, (y * Math.abs(y1 - y0)) / 2];
  return `M${x0} ${y0}C${x0 + pullX} ${y0 + pullY} ${x1 - pullX} ${y1 - pullY} ${x1} ${y1}`;
}
