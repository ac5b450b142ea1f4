import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { ChangeRequest } from "../messages";
import { type Changing, describeChange } from "../state/changing";
import { editsBetween } from "../state/edits";
import { chosenProgram } from "../state/scene";
import { Findings } from "./finding/Findings";
import type { PanelProps } from "./Panel";
import { EditsSinceRun, Places } from "./PlaceLink";

/** The user's last change of the mesh that is up, and the way to ask for another. */
export const Changes = createContext<{ changing?: Changing; change(asked: ChangeRequest): void }>({
  change: () => {},
});

/** The buttons that change a mesh which is up, and what has come of the last one. */
export function ChangeBar({ scene, view, edited }: PanelProps & { edited: boolean }) {
  const { changing, change } = useContext(Changes);
  const program = chosenProgram(scene.moment, view)?.name;
  const waiting = changing !== undefined && !changing.reply;
  // A button that is really disabled would keep the focus, and swallow the keys.
  const button = (label: string, title: string, asked: ChangeRequest | false) => (
    <button
      type="button"
      class="button small"
      title={title}
      aria-disabled={waiting || !asked}
      onClick={() => !waiting && asked && change(asked)}
    >
      {label}
    </button>
  );
  return (
    <section class="change-bar" aria-label="Changes">
      {button(
        "Apply",
        "Compile the edited programs, and swap them in between two tickets",
        edited && { do: "upgrade" },
      )}
      {button("Roll back", "Undo the last upgrade", scene.run.upgraded.size > 0 && { do: "rollback" })}
      {button(
        "Reset",
        `Zero the memory of ${program}, and run its init again`,
        !!program && { do: "reset", program },
      )}
      <p class={changing?.reply?.error ? "refused" : "muted"} aria-live="polite">
        {changing ? describeChange(changing) : "Edit a program, and apply it while the mesh runs."}
      </p>
    </section>
  );
}

/** Why an upgrade has been refused. Its lines are those of the files that were applied, which never ran. */
export function RefusedEdit() {
  const { changing } = useContext(Changes);
  const { files } = useContext(Places);
  if (!changing?.reply?.error || !changing.reply.findings) return null;
  return (
    <EditsSinceRun.Provider value={editsBetween(changing.files, files)}>
      <Findings title="Findings of the edit" findings={changing.reply.findings} />
    </EditsSinceRun.Provider>
  );
}
