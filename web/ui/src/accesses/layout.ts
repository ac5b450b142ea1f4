// Where the picture's cells go. A sheet is a grid of cells under a heading: an array's elements, or a block's threads.

export interface Sheet {
  readonly length: number;
  /** It makes the sheet a matrix. Without it, the cells wrap at whatever suits the page. */
  readonly rowWidth?: number;
  /** The indices that matter, the most important first. They may lie outside the length. */
  readonly wanted: readonly number[];
  /** Whether all its cells are drawn, and not only the rows and columns that have a wanted one. */
  readonly whole: boolean;
  /** Sheets that are not matrices share a shelf only with those of the same band. */
  readonly band: number;
  readonly headingWidth: number;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

interface Label {
  /** A row's or a column's number. It is unset where some are left out. */
  readonly number?: number;
  readonly at: number;
}

/** The heading's corner is at `x` and `y`. All else counts from there. */
export interface Placed extends Point {
  readonly width: number;
  readonly height: number;
  readonly cell: { readonly width: number; readonly height: number };
  readonly perRow: number;
  readonly cells: ReadonlyMap<number, Point>;
  readonly rows: readonly Label[];
  readonly columns: readonly Label[];
  /** How many of the wanted cells there was no room for. */
  readonly hidden: number;
}

export const MOST_CELLS = 2048;
const MOST_COLUMNS = 64;

export const GUTTER = 34;
export const HEADING = 38;
const SPACE = 18;
/** The room for rows or columns that are left out. */
const GAP = 12;

const clamp = (x: number, least: number, most: number) => Math.min(Math.max(x, least), most);
const range = (length: number) => Array.from({ length }, (_, i) => i);

/** The cells in a row of a sheet that wraps. Few cells get room for their values. */
function wrapAt(most: number, room: number): number {
  const smallest = most <= 128 ? 30 : most <= 512 ? 16 : 9;
  const widest = most <= 128 ? 16 : most <= 512 ? 32 : 64;
  return [64, 32, 16].find((columns) => columns <= widest && columns * smallest <= room) ?? 8;
}

/** Matrices stand three or two abreast while their cells stay legible. */
function matrixPitch(columns: number, width: number): number {
  const [third = 0, half = 0, whole = 0] = [3, 2, 1].map((abreast) =>
    Math.floor(((width + SPACE) / abreast - SPACE - GUTTER) / columns),
  );
  return clamp([third, half].find((pitch) => pitch >= 11) ?? Math.min(whole, 20), 4, 30);
}

/** Spaces the first `most` different numbers along an axis, in order, with a gap wherever some are skipped. */
function axis(numbers: Iterable<number>, most: number, pitch: number, start: number) {
  const kept = [...new Set(numbers)].slice(0, most).sort((a, b) => a - b);
  const labels: Label[] = [];
  let at = start;
  for (const [i, number] of kept.entries()) {
    if (i > 0 && kept[i - 1] !== number - 1) {
      labels.push({ at });
      at += GAP;
    }
    labels.push({ number, at });
    at += pitch;
  }
  return { labels, end: at };
}

function arrange(
  { length, rowWidth, wanted, whole, headingWidth }: Sheet,
  wrap: number,
  width: number,
  largest: number,
) {
  const perRow = rowWidth ?? wrap;
  // An access outside the array is drawn with the edge that it has passed.
  const edges = wanted.flatMap((index) => (index < 0 ? [0] : index >= length ? [length - 1] : []));
  const matter = [...wanted.slice(0, 1), ...edges, ...wanted, ...range(whole ? length : 0)];
  if (matter.length === 0) matter.push(0);
  const rowOf = (index: number) => Math.floor(index / perRow);
  const columnOf = (index: number) => index - rowOf(index) * perRow;

  const hasAllColumns = perRow <= (rowWidth && !whole ? 16 : MOST_COLUMNS) && length >= perRow;
  const columnNumbers = [...new Set(hasAllColumns ? range(perRow) : matter.map(columnOf))].slice(
    0,
    MOST_COLUMNS,
  );
  // A small matrix has room for its values, whatever stands beside it.
  const least = length <= 100 ? Math.min(24, Math.floor((width - GUTTER) / columnNumbers.length)) : 0;
  const pitch = rowWidth
    ? Math.max(Math.min(matrixPitch(columnNumbers.length, width), largest), least)
    : clamp(Math.floor((width - GUTTER) / wrap), 4, 44);
  const cell = { width: pitch, height: Math.min(pitch, 26) };
  const columns = axis(columnNumbers, MOST_COLUMNS, cell.width, GUTTER);
  const rows = axis(matter.map(rowOf), Math.floor(MOST_CELLS / columnNumbers.length), cell.height, HEADING);

  const isWanted = new Set(wanted);
  const cells = new Map<number, Point>();
  for (const row of rows.labels) {
    for (const column of columns.labels) {
      const index = (row.number ?? Number.NaN) * perRow + (column.number ?? Number.NaN);
      if ((index >= 0 && index < length) || isWanted.has(index))
        cells.set(index, { x: column.at, y: row.at });
    }
  }
  return {
    width: Math.max(columns.end, Math.min(headingWidth, width)),
    height: rows.end,
    cell,
    perRow,
    cells,
    rows: rows.labels,
    columns: columns.labels,
    hidden: [...isWanted].filter((index) => !cells.has(index)).length,
  };
}

/** Puts the sheets on shelves, in order. Those that wrap do so alike, so that equal indices stand in one column. */
export function layOut(sheets: readonly Sheet[], width: number) {
  const wrapping = sheets.filter((sheet) => !sheet.rowWidth);
  const counts = wrapping.map(({ length, wanted, whole }) => (whole ? length : new Set(wanted).size));
  const wrap = wrapAt(Math.max(0, ...counts), width - GUTTER);
  // Matrices have cells of one size, as far as that leaves them easy to pick.
  const pitches = sheets.flatMap((sheet) =>
    sheet.rowWidth ? arrange(sheet, wrap, width, Infinity).cell.width : [],
  );
  const largest = Math.max(Math.min(...pitches), 11);
  const placed: Placed[] = [];
  let [x, y, height] = [0, 0, 0];
  for (const [i, sheet] of sheets.entries()) {
    const arranged = arrange(sheet, wrap, width, largest);
    const last = sheets[i - 1];
    const joins = last?.band === sheet.band || (last?.rowWidth && sheet.rowWidth);
    if (last && (!joins || x + arranged.width > width)) [x, y] = [0, height + SPACE];
    placed.push({ ...arranged, x, y });
    x += arranged.width + SPACE;
    height = Math.max(height, y + arranged.height);
  }
  return { placed, height, width: Math.max(width, ...placed.map((sheet) => sheet.x + sheet.width)) };
}

/** The cell that a key leads to. It is the same one at an edge, and nothing for a key that does not move. */
export function neighbour({ cells }: Placed, index: number, key: string): number | undefined {
  const order = [...cells.keys()];
  const position = order.indexOf(index);
  const column = order.filter((other) => cells.get(other)?.x === cells.get(index)?.x);
  const moves: Record<string, number | undefined> = {
    ArrowLeft: order[position - 1],
    ArrowRight: order[position + 1],
    ArrowUp: column[column.indexOf(index) - 1],
    ArrowDown: column[column.indexOf(index) + 1],
    Home: order[0],
    End: order.at(-1),
  };
  return key in moves ? (moves[key] ?? index) : undefined;
}
