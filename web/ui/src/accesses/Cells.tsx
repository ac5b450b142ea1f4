import type { AccessArray } from "../protocol";
import { GUTTER, HEADING, type Placed, type Sheet } from "./layout";
import { type Element, gravest, sameThread, type Touch } from "./model";
import { hueOf, pickOf, recordOf, type Scene, type Subject } from "./scene";
import { abridge, countsBytes, formatValue, MARKS, nameElement, nameThread } from "./words";

interface Props {
  scene: Scene;
  sheet: Sheet & Subject;
  placed: Placed;
  /** The start of each cell's id. */
  id: string;
}

const DIGIT_WIDTH = 6.1;
/** Smaller cells have no text in them, and only some of their rows and columns have a number. */
const LEGIBLE = 16;

const digitsIn = (width: number) => (width < LEGIBLE ? 0 : Math.floor((width - 3) / DIGIT_WIDTH));

/** A sheet's cells. Picking changes none of them, so a large one is drawn only once. */
export function Cells({ scene, sheet, placed, id }: Props) {
  const { width, height } = placed.cell;
  const box = { x: 1.5, y: 1.5, width: width - 3, height: height - 3 };
  const cells = [...placed.cells].map(([index, at]) => {
    const pick = pickOf(sheet, index);
    const record = recordOf(scene, pick);
    const look =
      "thread" in pick
        ? threadLook(scene, pick.block, index, record)
        : elementLook(scene, pick.array, index, record, index < 0 || index >= sheet.length);
    return { index, at, look, mark: gravest(record.marks) };
  });
  // A few values among blanks would look like the only ones.
  const texts = cells.flatMap(({ look }) => look.text ?? []);
  const fitting = texts.filter((text) => abridge(text, digitsIn(width))).length;
  const digits = fitting >= ("block" in sheet ? 1 : 0.75) * texts.length ? digitsIn(width) : 0;
  const drawn = cells.map(({ index, at: { x, y }, look, mark }) => {
    const name = [look.name, mark && MARKS[mark.kind].name].filter(Boolean).join(", ");
    return (
      <g
        key={index}
        id={`${id}-${index}`}
        role="option"
        data-index={index}
        class={`cell ${look.classes} ${mark ? `marked mark-${mark.kind}` : ""}`}
        style={look.style}
        transform={`translate(${x} ${y})`}
      >
        <title>{name}</title>
        <rect {...box} rx={look.round ? box.height / 2 : Math.min(3, width / 8)} />
        <text x={width / 2} y={height / 2}>
          {abridge(look.text, digits)}
        </text>
        {mark && <Badge sign={MARKS[mark.kind].sign} width={width} height={height} />}
      </g>
    );
  });
  return <>{drawn}</>;
}

/** It sits on a cell's corner, or fills one that is small. */
function Badge({ sign, width, height }: { sign: string; width: number; height: number }) {
  const isSmall = width < LEGIBLE;
  const place = isSmall ? `${width / 2} ${height / 2}` : `${width - 5} 4`;
  return (
    <g class="badge" transform={`translate(${place}) scale(${isSmall ? width / 14 : 1})`}>
      <circle r="5.5" />
      <text>{sign}</text>
    </g>
  );
}

interface Look {
  name: string;
  classes: string;
  text?: string;
  round: boolean;
  style: Record<string, number | undefined>;
}

function threadLook(scene: Scene, block: number, thread: number, { touches }: Element): Look {
  const isIdle = touches.length === 0;
  return {
    name: `${nameThread(scene.launch, { block, thread })}${isIdle ? ", no access" : ""}`,
    classes: isIdle ? "idle" : "active",
    text: String(thread),
    round: true,
    style: { "--fill-hue": hueOf(scene, block, thread) },
  };
}

/** A read is a frame and a write a filling. Each has its thread's colour, or is grey if there are several. */
function elementLook(scene: Scene, array: number, index: number, record: Element, isOutside: boolean): Look {
  const { launch, types } = scene;
  const reads = record.touches.filter(({ site }) => site.access === "read");
  const writes = record.touches.filter(({ site }) => site.access !== "read");
  const alone = ([first, ...rest]: Touch[]) =>
    first && rest.every((touch) => sameThread(touch, first)) ? first : undefined;
  const [reader, writer] = [alone(reads), alone(writes)];
  const by = (one: Touch | undefined) => (one ? nameThread(launch, one) : "several threads");
  // The rows go block by block, so they do not say which of two blocks wrote last.
  const isSettled = writes.every(({ block }) => block === writes[0]?.block);
  const last = writes.at(-1) ?? reads.find(({ bits }) => bits !== undefined);
  const text =
    record.marks.find(({ got }) => got)?.got ?? formatValue(isSettled ? last?.bits : undefined, types[array]);
  const isAtomic = writes.some(({ site }) => site.access === "atomic");
  return {
    name: [
      `${nameElement(launch, { array, index })}${text ? ` = ${text}` : ""}`,
      reads.length > 0 && `read by ${by(reader)}`,
      writes.length > 0 && `${isAtomic ? "updated" : "written"} by ${by(writer)}`,
    ]
      .filter(Boolean)
      .join(", "),
    classes: [
      reads.length > 0 && (reader ? "read" : "read many-read"),
      writes.length > 0 && (writer ? "written" : "written many-written"),
      isAtomic && "atomic",
      isOutside && "outside",
    ]
      .filter(Boolean)
      .join(" "),
    text,
    round: false,
    style: {
      "--frame-hue": reader && hueOf(scene, reader.block, reader.thread),
      "--fill-hue": writer && hueOf(scene, writer.block, writer.thread),
    },
  };
}

/** The numbers of a sheet's rows and columns, and the bar after an array's last element if an access has passed it. */
export function Rulers({ scene, sheet, placed }: Omit<Props, "id">) {
  const { cell, perRow, rows, columns, cells } = placed;
  const array = "array" in sheet ? (scene.launch.arrays[sheet.array] as AccessArray) : undefined;
  const unit = array && countsBytes(scene.launch, array) && !sheet.rowWidth ? array.element_bytes : 1;
  const every = cell.width < LEGIBLE ? 4 : 1;
  const isLabelled = (number: number | undefined) => number === undefined || number % every === 0;
  const end = [...cells.keys()].some((index) => index >= sheet.length) && cells.get(sheet.length - 1);
  const hasNumbers = String(sheet.length - 1).length <= digitsIn(cell.width);
  if (!array && !sheet.rowWidth && hasNumbers) return null;
  return (
    // biome-ignore lint/a11y/noAriaHiddenOnFocusable: a group takes no focus
    <g class="rulers" aria-hidden="true">
      {rows.map(
        ({ number, at }) =>
          (isLabelled(number) || !sheet.rowWidth) && (
            <text key={at} class="row" x={GUTTER - 4} y={at + (number === undefined ? 6 : cell.height / 2)}>
              {number === undefined ? "⋮" : shorten(number * (sheet.rowWidth ? 1 : perRow * unit))}
            </text>
          ),
      )}
      {columns.map(
        ({ number, at }) =>
          isLabelled(number) && (
            <text key={at} x={at + (number === undefined ? 6 : cell.width / 2)} y={HEADING - 6}>
              {number === undefined ? "⋯" : number * unit}
            </text>
          ),
      )}
      {end && <path class="end" d={`M${end.x + cell.width} ${end.y - 3}v${cell.height + 6}`} />}
    </g>
  );
}

/** The gutter holds five digits. A cell's own name has its whole index. */
function shorten(number: number): string {
  const text = String(number);
  return text.length > 5 ? `…${text.slice(-4)}` : text;
}
