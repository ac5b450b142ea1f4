const STROKES = {
  back: "M9.5 4L5.5 8l4 4",
  book: "M8 4.2C6.6 3 4.4 2.8 2 3v9.3c2.4-.2 4.6 0 6 1.2c1.4-1.2 3.6-1.4 6-1.2V3c-2.4-.2-4.6 0-6 1.2v9.3",
  bug: "M5 7a3 3 0 0 1 6 0v3a3 3 0 0 1-6 0zM6 4.5L4.8 2.8M10 4.5l1.2-1.7M2.2 8.5H5M11 8.5h2.8M5.3 11.3L3 13M10.7 11.3L13 13",
  cells: "M2.5 10.5h11v3h-11zM6.2 10.5v3M9.8 10.5v3M8 2a1.6 1.6 0 1 0 .01 0M7 5.2L4.5 8.5M9 5.2l2.5 3.3",
  check: "M8 1.8l5 1.8v4c0 3.2-2 5.4-5 6.6c-3-1.2-5-3.4-5-6.6v-4zM5.8 8l1.6 1.6l2.9-3.2",
  close: "M4 4l8 8M12 4l-8 8",
  down: "M4.5 6.5L8 10l3.5-3.5",
  forward: "M6.5 4l4 4l-4 4",
  grade: "M3 8.5l3.2 3.2L13 4.8",
  heat: "M3 3.5h6M3 8h10M3 12.5h3",
  link: "M6.5 9.5l3-3M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1",
  more: "M3 7.6a.4.4 0 1 0 .01 0M8 7.6a.4.4 0 1 0 .01 0M13 7.6a.4.4 0 1 0 .01 0",
  out: "M7 3.5H3.5v9h9V9M9.5 2.5h4v4M13.5 2.5L8 8",
  plus: "M8 3v10M3 8h10",
  run: "M4.5 3v10l8.5-5z",
  stop: "M4 4h8v8H4z",
};

export type IconName = keyof typeof STROKES;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={STROKES[name]} />
    </svg>
  );
}
