// The line that the debugger is before, and tags on those where the warp's other lanes are.
import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import type { Standpoint } from "../state/annotations";

class Tag extends WidgetType {
  constructor(private readonly lanes: Standpoint["lanes"][number]) {
    super();
  }

  // The words are no part of the text, so a copy leaves them out.
  toDOM(): HTMLElement {
    const tag = Object.assign(document.createElement("span"), {
      className: `lane-tag is-${this.lanes.state}`,
    });
    tag.dataset.text = this.lanes.text;
    return tag;
  }
}

const here = Decoration.line({ class: "cm-here" });
const set = StateEffect.define<DecorationSet>();

export const standpoint = StateField.define({
  create: () => Decoration.none,
  update: (marks, { changes, effects }) =>
    effects.find((effect) => effect.is(set))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export function markStandpoint({ doc }: EditorState, at: Standpoint | undefined): StateEffect<unknown> {
  const isKnown = ({ line }: { line: number }) => line >= 1 && line <= doc.lines;
  const marks = (at?.lanes ?? [])
    .filter(isKnown)
    .map((lanes) => Decoration.widget({ widget: new Tag(lanes), side: 1 }).range(doc.line(lanes.line).to));
  if (at && isKnown(at)) marks.push(here.range(doc.line(at.line).from));
  return set.of(Decoration.set(marks, true));
}
