import { useLayoutEffect, useState } from "preact/hooks";
import type { Lesson } from "../protocol";
import { MOD } from "../shell/keys";
import { Splitter } from "../shell/Splitter";
import { budgetFor } from "../state/lesson";
import type { RunMode } from "../state/mode";
import { Outcome } from "../workbench/Outcome";
import { Source } from "../workbench/Source";
import { Grade } from "./Grade";
import type { LessonProps } from "./props";
import { Text } from "./Text";
import { useReveal } from "./useReveal";

/** The editor's percentage of the height beside the tools that need more room than a run's results. */
const EDITOR_SHARES: Partial<Record<RunMode["kind"], number>> = { profile: 44, accesses: 26 };

/** The text, and beside it the playground's own editor and panes. */
export function LessonPage(props: LessonProps) {
  const { tutor, lesson, state, ask } = props;
  const { playground } = tutor;
  // The debugger needs the whole height, so it has a column to itself, and the source goes below the text.
  const debugging = state.run?.mode.kind === "debug";
  const [chosenWidth, setTextWidth] = useState<number>();
  const textWidth = chosenWidth ?? (debugging ? 50 : 41);
  const [textHeight, setTextHeight] = useState(38);
  const [chosenShare, setEditorShare] = useState<number>();
  // Until there are results, the editor takes most of their room.
  const editorShare = chosenShare ?? (state.run ? (EDITOR_SHARES[state.run.mode.kind] ?? 52) : 76);
  const reveal = useReveal(playground, state, lesson);
  // Opening the debugger shortens the text's pane. Keep the clicked link in view, since the learner was reading there.
  useLayoutEffect(() => {
    if (debugging) document.querySelector(".lesson > .text :focus")?.scrollIntoView({ block: "center" });
  }, [debugging]);
  const { file } = state.shown.layout;

  return (
    <main
      class={debugging ? "lesson debugging" : "lesson"}
      style={{ "--text-width": `${textWidth}%`, "--text-height": `${textHeight}%` }}
    >
      <Text key={lesson.id} {...props} reveal={reveal} />
      <Splitter label="Width of the text" orientation="vertical" value={textWidth} onChange={setTextWidth} />
      <div class="bench" style={{ "--editor-share": `${editorShare}%` }}>
        <Source playground={playground} state={state} ask={ask} opensAtWord="TODO">
          {lesson.fixed.includes(file) && (
            <p class="fixed-note">{`Change it to experiment. Grade uses the lesson's own ${file}.`}</p>
          )}
        </Source>
        <Splitter
          label={debugging ? "Height of the text" : "Height of the source"}
          orientation="horizontal"
          value={debugging ? textHeight : editorShare}
          onChange={debugging ? setTextHeight : setEditorShare}
        />
        <Outcome
          playground={playground}
          state={state}
          budget={budgetFor(lesson, state.run)}
          instead={state.run?.mode.kind === "grade" && <Grade {...props} run={state.run} />}
        >
          <Guide lesson={lesson} />
        </Outcome>
      </div>
    </main>
  );
}

function Guide({ lesson: { exercise, panes } }: { lesson: Lesson }) {
  const rows = [
    ["Run", "runs these files, and shows here what they do.", "Enter"],
    ["Check", "looks for the errors that a run can hide.", "Shift+Enter"],
    ...(panes.includes("accesses")
      ? [["Accesses", "after a run, draws what each thread read and wrote."]]
      : []),
    ...(panes.includes("debug") ? [["Debug", "steps through a run, forwards and backwards."]] : []),
    ...(panes.includes("profile") ? [["Profile", "counts what each line costs."]] : []),
    ...(exercise ? [["Grade", "tries your answer on inputs that you have not seen.", "Alt+Enter"]] : []),
  ];
  return (
    <ul class="guide">
      {rows.map(([verb, does, keys]) => (
        <li key={verb}>
          <strong>{verb}</strong> <span>{does}</span> {keys && <kbd>{`${MOD}+${keys}`}</kbd>}
        </li>
      ))}
    </ul>
  );
}
