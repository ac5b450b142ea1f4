import { useMemo } from "preact/hooks";
import { count, duration, plural } from "../../format";
import type { Change } from "../../protocol";
import { isLive } from "../../state/run";
import { type Scene, titleOf } from "../../state/scene";
import { opName } from "../words";
import type { Row } from "./Chart";
import { Timeline } from "./Timeline";
import { type Bar, gapsOf, type Track, tracksOf } from "./tracks";

/** Until it is zoomed, the timeline of a live mesh shows about this many tasks of each node. */
const LIVE_TASKS = 24;

/** The timeline of a mesh: the tasks of each node. */
export function Tasks({ scene }: { scene: Scene }) {
  const { run, moments } = scene;
  const tracks = useMemo(() => tracksOf({ run, moments }), [run, moments]);
  const missing = (run.history?.trace.missed ?? 0) + run.traced - run.tasks.length;
  const flags = flagsOf(run.changes);
  // Flags that lie close together have no room for their text.
  const notes = flags.slice(-3).map(({ time, text }) => `${text} at ${duration(time)}`);
  if (missing > 0) notes.push(`${plural(missing, "task")} not kept, so a gap may not be idle`);
  return (
    <Timeline<Bar>
      scene={scene}
      rows={rowsOf(tracks)}
      label="Tasks of each node. Arrows go from task to task; plus and minus zoom."
      note={notes.join(" · ")}
      from={isLive(run) ? run.tasks.at(-LIVE_TASKS * tracks.length)?.start_ns : undefined}
      gaps={gapsOf(run)}
      gapText="tasks not kept"
      flags={flags}
      idOf={({ ticket }) => ticket}
      textOf={({ ticket }) => `#${ticket}`}
      toneOf={() => "tasks"}
      describe={(row, bar) => describe(scene, row === undefined ? undefined : tracks[row], bar)}
    />
  );
}

/** Programs that have changed together get one flag. */
function flagsOf(changes: readonly Change[]) {
  return changes
    .filter((change, i) => change.time_ns !== changes[i - 1]?.time_ns)
    .map((change) => ({ time: change.time_ns, text: change.do }));
}

function rowsOf(tracks: readonly Track[]): Row<Bar>[] {
  const systems = tracks.some(({ program }) => program.system > 0);
  const alone = tracks.every(({ program }) => program === tracks[0]?.program);
  return tracks.map(({ program, node, bars }) => {
    const groupSize = program.nodes?.length ?? 1;
    const name = alone ? "node" : systems ? `${program.name}[${program.system}]` : program.name;
    const crowdedLabel = node > 0 ? "" : alone ? "nodes" : name;
    const label = alone || groupSize > 1 ? `${node === 0 || alone ? name : ""} ${node}` : crowdedLabel;
    return { bars, label, crowdedLabel, opensGroup: node === 0, groupSize };
  });
}

function describe({ run }: Scene, track?: Track, bar?: Bar): string {
  if (!track) return "Point at a task. Drag to move; pinch or Ctrl+wheel to zoom.";
  const where = `${titleOf(run, track.program)}, node ${track.node}`;
  if (!bar) return `${where}: no tasks`;
  const outcome = bar.unfinished ? "is unfinished" : `took ${duration(bar.end_ns - bar.start_ns)}`;
  return `${where}: ticket ${count(bar.ticket)} (${opName(bar.op)}) began at ${duration(bar.start_ns)} and ${outcome}`;
}
