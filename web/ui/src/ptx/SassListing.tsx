import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Files } from "../files/names";
import type { Place, Profile } from "../protocol";
import { comesFrom } from "./listing";
import { sassListing } from "./sass";
import type { Sources } from "./sources";
import { type Listener, Viewer } from "./viewer";

/** Gives a profile of the files with their kernels' SASS, or throws an Error whose message is for the user. */
export type Assemble = (files: Files, signal: AbortSignal) => Promise<Profile>;

interface Props {
  files: Files;
  source: Sources;
  program: string;
  linked?: Place;
  listener: Listener;
  assemble: Assemble;
}

/** The machine code of the kernels that a program launches. */
export function SassListing({ files, source, program, linked, listener, assemble }: Props) {
  const [answer, setAnswer] = useState<Profile | Error>();
  useEffect(() => {
    const asking = new AbortController();
    const take = (result: Profile | Error) => asking.signal.aborted || setAnswer(result);
    setAnswer(undefined);
    assemble(files, asking.signal).then(take, take);
    return () => asking.abort();
  }, [files]);
  const profile = answer instanceof Error ? undefined : answer;
  const rows = useMemo(
    () => sassListing(profile?.kernels?.filter(({ module }) => module === program) ?? [], source),
    [profile, program, source],
  );

  const parent = useRef<HTMLDivElement>(null);
  const viewer = useRef<Viewer | null>(null);
  useLayoutEffect(() => {
    if (!parent.current) return;
    viewer.current = new Viewer(parent.current, listener, "SASS");
    viewer.current.show(rows);
    return () => {
      viewer.current?.destroy();
      viewer.current = null;
    };
  }, [rows]);
  useLayoutEffect(
    () => viewer.current?.link((row) => linked !== undefined && comesFrom(row, linked)),
    [rows, linked?.file, linked?.line],
  );

  if (rows.length > 0) return <div key="listing" class="editor sass" ref={parent} />;
  return (
    <div key="empty" class="ptx-empty sass" role="status">
      <p>{whyEmpty(answer)}</p>
    </div>
  );
}

function whyEmpty(answer: Profile | Error | undefined): string {
  if (!answer) return "Assembling…";
  if (answer instanceof Error) return answer.message;
  return answer.note ? `On the server: ${answer.note}` : "Only a kernel that is launched has its SASS shown.";
}
