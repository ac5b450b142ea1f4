import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Api } from "../controller/api";
import { isRunKey } from "../controller/listeners";
import { Editor } from "../editor/editor";
import { Findings } from "../panels/finding/Findings";
import { Output } from "../panels/Output";
import { Places } from "../panels/PlaceLink";
import { Plots } from "../panels/Plots";
import type { Finding, Place, Snippet } from "../protocol";
import { Icon } from "../shell/Icon";
import { PLAIN_RUN } from "../state/mode";
import { fold, isLive, newRun, type Run, withFinding } from "../state/run";
import { sceneOf } from "../state/scene";
import { summarize } from "../state/summary";

const NO_FINDINGS: readonly Finding[] = [];

/** A snippet, which can be edited and run where it stands. Its edits are not kept. */
export function Example({ snippet, api }: { snippet: Snippet; api: Api }) {
  const { name, files, file, check, launch } = snippet;
  const original = (files[file] ?? "").trimEnd();
  const [text, setText] = useState(original);
  const [run, setRun] = useState<Run>();
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor | null>(null);
  const running = useRef<AbortController | null>(null);
  const findings = run?.findings ?? NO_FINDINGS;

  useLayoutEffect(() => {
    if (!parent.current) return undefined;
    const host = {
      edited: (_: string, text: string) => setText(text),
      moved: () => {},
      reference: api.reference,
    };
    editor.current = new Editor(parent.current, host);
    return () => {
      running.current?.abort();
      editor.current?.destroy();
    };
  }, [api]);
  useLayoutEffect(() => editor.current?.show(name, file, text, findings), [text, findings]);

  const clear = () => {
    running.current?.abort();
    setRun(undefined);
  };
  const start = async () => {
    running.current?.abort();
    running.current = new AbortController();
    const { signal } = running.current;
    // A check without a number of schedules gets the server's default.
    const begun = newRun(0, check ? { kind: "check", check: {} } : PLAIN_RUN);
    setRun({ ...begun, phase: "running" });
    const request = { name, files: { ...files, [file]: `${text}\n` }, check: check ? {} : undefined };
    const ended = await api
      .run(request, signal)
      .then((messages) =>
        fold(
          begun,
          messages.map((message) => ({ ...message, run: begun.id })),
        ),
      )
      .catch((error: Error) => withFinding(begun, "error", error.message));
    if (!signal.aborted) setRun(ended.end ? ended : { ...ended, phase: "lost" });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (!isRunKey(event)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) start();
  };

  const places = useMemo(
    () => ({ files: new Map([[file, original]]), jump: (to: Place) => editor.current?.goTo(to) }),
    [file],
  );
  const { tone, title, detail } = run ? summarize(run) : { tone: undefined, title: "", detail: "" };
  return (
    <div class="snippet" onKeyDownCapture={onKeyDown}>
      <div ref={parent} />
      {launch && (
        <p class="snippet-launch">
          <span class="muted">Launched as</span> <code>{launch}</code>
        </p>
      )}
      <div class="snippet-bar">
        <button
          type="button"
          class="button small"
          aria-label={check ? "Check this example" : "Run this example"}
          onClick={start}
        >
          <Icon name={check ? "check" : "run"} />
          {check ? "Check" : "Run"}
        </button>
        <p aria-live="polite">
          {tone && <span class={`sign ${tone}`} aria-hidden="true" />}
          <strong>{title}</strong> <span class="muted">{run ? detail : "You can edit this example."}</span>
        </p>
        {isLive(run) && (
          <button type="button" class="button quiet small" aria-label="Stop this example" onClick={clear}>
            Stop
          </button>
        )}
        {text !== original && (
          <button
            type="button"
            class="button quiet small"
            aria-label="Reset this example"
            onClick={() => {
              clear();
              setText(original);
            }}
          >
            Reset
          </button>
        )}
      </div>
      {run && (run.printed > 0 || findings.length > 0 || run.plots.length > 0) && (
        <div class="report snippet-result">
          <Places.Provider value={places}>
            {run.printed > 0 && <Output scene={sceneOf(run, [])} />}
            <Findings findings={findings} />
            {run.plots.length > 0 && <Plots plots={run.plots} drawn={run.plots.length} />}
          </Places.Provider>
        </div>
      )}
    </div>
  );
}
