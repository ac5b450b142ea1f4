import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { dialectOf } from "../editor/lookup";
import { isCuda } from "../files/cuda";
import type { Files } from "../files/names";
import type { Place } from "../protocol";
import type { Compiled } from "../state/changing";
import { comesFrom, describeLine, isStale, listing } from "./listing";
import { sourcesOf } from "./parse";
import { type Assemble, SassListing } from "./SassListing";
import { Sources } from "./sources";
import { type Listener, Viewer } from "./viewer";

interface Props {
  compiled?: Compiled;
  files: Files;
  /** The source line whose instructions are marked. */
  line: Place;
  /** The instruction that the debugger has stopped before, by its line in that program's PTX. */
  instruction?: { program: string; at: number };
  listener: Listener;
  compiling: boolean;
  onRun(): void;
  assemble: Assemble;
}

export function PtxPane(props: Props) {
  const { compiled, compiling, onRun } = props;
  return (
    <section class="ptx" aria-label="PTX">
      {compiled ? (
        <Listing {...props} compiled={compiled} />
      ) : (
        <div class="ptx-empty">
          <p>PTX is the GPU's assembly language. Here it is shown line by line with your source.</p>
          <button type="button" class="button" disabled={compiling} onClick={onRun}>
            {compiling ? "Compiling…" : "Run to see it"}
          </button>
        </div>
      )}
    </section>
  );
}

function Listing(props: Props & { compiled: Compiled }) {
  const { compiled, files, line, instruction, listener, onRun, assemble } = props;
  const [withSass, setWithSass] = useState(false);
  const parent = useRef<HTMLDivElement>(null);
  const viewer = useRef<Viewer | null>(null);
  const [folded, setFolded] = useState(true);
  const [program, choose] = useProgram(compiled, line.file);
  useLayoutEffect(() => instruction && choose(instruction.program), [instruction?.program, line.file]);
  const at = instruction?.program === program ? instruction.at : undefined;
  const ptx = compiled.ptx.get(program) ?? "";
  const source = useMemo(() => new Sources(compiled.files), [compiled.files]);
  const rows = useMemo(() => listing(ptx, source), [ptx, source]);

  // The lines of an edited file have moved, so a link to or from it would mislead.
  const isCurrent = (place?: Place) => place && files.get(place.file) === compiled.files.get(place.file);
  const linked = isCurrent(line) && at === undefined ? line : undefined;
  const latest = useRef({ listener, isCurrent });
  latest.current = { listener, isCurrent };
  const ofCurrent: Listener = {
    pointed: (place) => latest.current.listener.pointed(latest.current.isCurrent(place) ? place : undefined),
    chosen: (place) => latest.current.isCurrent(place) && latest.current.listener.chosen(place),
  };

  useLayoutEffect(() => {
    if (!parent.current) return;
    viewer.current = new Viewer(parent.current, ofCurrent);
    return () => viewer.current?.destroy();
  }, []);
  useLayoutEffect(() => viewer.current?.show(rows), [rows]);
  useLayoutEffect(() => viewer.current?.fold(folded), [rows, folded]);
  useLayoutEffect(
    () => viewer.current?.link((row) => linked !== undefined && comesFrom(row, linked)),
    [rows, folded, linked?.file, linked?.line],
  );
  useLayoutEffect(() => viewer.current?.markInstruction(at), [rows, folded, at]);

  const ofLine = useMemo(
    () =>
      linked && ["c", "cuda"].includes(dialectOf(linked.file) ?? "") && describeLine(rows, source, linked),
    [rows, linked?.file, linked?.line],
  );
  return (
    <>
      <div class="ptx-bar">
        <h2>PTX</h2>
        {compiled.ptx.size > 1 && (
          <select
            class="small"
            aria-label={isCuda(compiled.files) ? "PTX of file" : "PTX of program"}
            value={program}
            onChange={(event) => choose(event.currentTarget.value)}
          >
            {[...compiled.ptx.keys()].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        {isStale(compiled.files, files) ? (
          <p class="ptx-stale">
            <span class="sign warning" aria-hidden="true" /> Out of date.{" "}
            <button type="button" class="link" onClick={onRun}>
              Run again
            </button>
          </p>
        ) : (
          <p class="muted" title={ofLine || undefined}>
            {ofLine || (at ? "The marked instruction is next" : "Click a line, here or in the source")}
          </p>
        )}
        <button type="button" class="button quiet small" onClick={() => setFolded(!folded)}>
          {folded ? "Unfold all" : "Fold all"}
        </button>
        <button
          type="button"
          class="button quiet small"
          title="The GPU's machine code, which NVIDIA's assembler makes of the PTX"
          aria-pressed={withSass}
          onClick={() => setWithSass(!withSass)}
        >
          SASS
        </button>
      </div>
      <div class="ptx-listings">
        <div class="editor" ref={parent} />
        {withSass && (
          <SassListing
            files={compiled.files}
            listener={ofCurrent}
            {...{ source, program, linked, assemble }}
          />
        )}
      </div>
    </>
  );
}

/** The program on show follows the open file, until the user chooses another. */
function useProgram({ ptx }: Compiled, file: string): [string, (program: string) => void] {
  const [chosen, choose] = useState("");
  useLayoutEffect(() => {
    const users = [...ptx].filter(([, text]) => [...sourcesOf(text).values()].includes(file));
    choose((last) => (users.find(([name]) => name === last) ?? users[0])?.[0] ?? last);
  }, [ptx, file]);
  return [ptx.has(chosen) ? chosen : (ptx.keys().next().value ?? ""), choose];
}
