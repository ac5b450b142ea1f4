// A listing in a read-only CodeMirror, which draws only what is in view and brings folding and search.
import { standardKeymap } from "@codemirror/commands";
import {
  codeFolding,
  foldEffect,
  foldedRanges,
  foldGutter,
  foldService,
  toggleFold,
  unfoldAll,
  unfoldEffect,
} from "@codemirror/language";
import { EditorState, type Text } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import { basics } from "../editor/basics";
import { helpOnHover } from "../editor/card";
import { currentLine, markCurrentLine } from "../editor/currentLine";
import { ptxLanguage } from "../editor/languages";
import { bringIntoView, linkLines } from "../editor/linked";
import type { Place } from "../protocol";
import { explainAt } from "./explain";
import type { Row } from "./listing";

export interface Listener {
  /** The cursor has come to a row, which may have no source line. */
  pointed(place?: Place): void;
  /** Enter was pressed on a row. */
  chosen(place: Place): void;
}

const LOOKS: Partial<Record<Row["kind"], Decoration>> = {
  heading: Decoration.line({ class: "cm-ptx-heading" }),
  summary: Decoration.line({ class: "cm-ptx-summary" }),
};

export class Viewer {
  readonly #view: EditorView;
  #rows: readonly Row[] = [];

  constructor(
    parent: HTMLElement,
    private readonly listener: Listener,
    private readonly language: "PTX" | "SASS" = "PTX",
  ) {
    this.#view = new EditorView({ parent, extensions: basics });
  }

  show(rows: readonly Row[]): void {
    this.#rows = rows;
    const doc = EditorState.create().toText(rows.map(({ text }) => text).join("\n"));
    const looks = rows.flatMap(({ kind }, at) => LOOKS[kind]?.range(doc.line(at + 1).from) ?? []);
    const extensions = [
      keymap.of([{ key: "Enter", run: () => this.#enter() }, ...standardKeymap]),
      basics,
      ptxLanguage,
      currentLine,
      this.language === "PTX" ? helpOnHover(explainAt) : [],
      EditorState.readOnly.of(true),
      EditorView.decorations.of(Decoration.set(looks)),
      // The cursor needs an editable element, but a phone need not show its keyboard.
      EditorView.contentAttributes.of({ "aria-label": `${this.language} listing`, inputmode: "none" }),
      codeFolding({ placeholderText: "show" }),
      foldGutter({ openText: "▾", closedText: "▸" }),
      foldService.of(({ doc }, from) => this.#foldAt(doc, doc.lineAt(from).number) ?? null),
      EditorView.updateListener.of(({ selectionSet, focusChanged, view }) => {
        if ((selectionSet || focusChanged) && view.hasFocus) this.listener.pointed(this.#row()?.place);
      }),
    ];
    this.#view.setState(EditorState.create({ doc, extensions }));
  }

  fold(folded: boolean): void {
    unfoldAll(this.#view);
    if (!folded) return;
    const ranges = this.#rows.flatMap((_, at) => this.#foldAt(this.#view.state.doc, at + 1) ?? []);
    this.#view.dispatch({ effects: ranges.map((range) => foldEffect.of(range)) });
  }

  /** Marks some rows. It goes to them too, unless the user is moving about in the listing. */
  link(isLinked: (row: Row) => boolean): void {
    const lines = this.#rows.flatMap((row, at) => (isLinked(row) ? at + 1 : []));
    this.#view.dispatch({ effects: linkLines(this.#view.state, lines) });
    if (this.#view.hasFocus) return;
    // Scroll to the instructions rather than their heading, and prefer those that the optimiser has not moved.
    const code = lines.filter((line) => this.#rows[line - 1]?.kind === "instruction");
    const unmoved = code.filter((line) => !this.#rows[line - 1]?.moved);
    bringIntoView(this.#view, unmoved.length > 0 ? unmoved : code);
  }

  /** Marks the instruction at this line of the PTX, or none, and opens the fold that hides it. */
  markInstruction(at: number | undefined): void {
    const view = this.#view;
    const line = at === undefined ? 0 : this.#rows.findIndex((row) => row.at === at) + 1;
    const effects = [markCurrentLine(view.state, { line, lanes: [] })];
    if (line > 0) {
      const { from } = view.state.doc.line(line);
      foldedRanges(view.state).between(from, from, (from, to) => {
        effects.push(unfoldEffect.of({ from, to }));
      });
    }
    view.dispatch({ effects });
    if (line > 0) bringIntoView(view, [line]);
  }

  destroy(): void {
    this.#view.destroy();
  }

  #row(): Row | undefined {
    const { doc, selection } = this.#view.state;
    return this.#rows[doc.lineAt(selection.main.head).number - 1];
  }

  #enter(): boolean {
    const row = this.#row();
    if (row?.folds) toggleFold(this.#view);
    else if (row?.place) this.listener.chosen(row.place);
    return true;
  }

  #foldAt(doc: Text, line: number): { from: number; to: number } | undefined {
    const folds = this.#rows[line - 1]?.folds;
    return folds ? { from: doc.line(line).to, to: doc.line(line + folds).to } : undefined;
  }
}
