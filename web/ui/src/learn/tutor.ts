// Holds the course's state, and does what its reducer cannot: loading, navigation and storage. A Playground holds the
// open lesson's mesh.
import { readCourseAddress } from "../controller/address";
import type { Api } from "../controller/api";
import { blankMesh } from "../controller/opening";
import { Playground } from "../controller/playground";
import { download, type Picked } from "../files/disk";
import { writeHandIn } from "../files/handIn";
import type { Files } from "../files/names";
import { plural } from "../format";
import type { Lesson } from "../protocol";
import { initialState } from "../state/app";
import {
  type CourseAction,
  type CourseState,
  headingsOf,
  lastAfterImport,
  reduceCourse,
} from "../state/course";
import { hasPassed, solutionFor, sortImported, startOf } from "../state/lesson";
import { type Content, freeTitle, type Mesh } from "../state/workspace";
import { BROWSER, newId } from "../storage/areas";
import { BACKUP_NAME, MAX_BACKUP_BYTES, NO_BACKUP, readBackup, writeBackup } from "../storage/backup";
import { ProgressStore } from "../storage/progress";
import { LESSONS, Store } from "../storage/store";

export class Tutor {
  onChange: () => void = () => {};
  state: CourseState;
  readonly playground: Playground;

  readonly #edits = new Store(BROWSER, (id, content) => this.#synced(id, content), LESSONS);
  readonly #progress = new ProgressStore(BROWSER, this.#edits.trash);
  readonly #own = new Store(BROWSER, () => {});
  /** The playground's mesh while the table of contents is shown. It has an origin so that it is never stored. */
  readonly #idle: Mesh = { ...blankMesh(), origin: { kind: "lesson", id: "" } };
  #navigations = 0;

  private constructor(readonly api: Api) {
    this.state = { tracks: [], chapters: [], progress: this.#progress.load(), last: this.#progress.last() };
    const state = initialState(this.#idle, [], this.#edits.meshes(), this.#edits.settings());
    this.playground = new Playground(state, api, this.#edits, false);
    let passed = false;
    this.playground.onChange = (state) => {
      const before = passed;
      passed = hasPassed(state);
      if (passed && !before) this.dispatch({ type: "finished", id: state.shown.id });
      this.onChange();
    };
  }

  static async open(api: Api): Promise<Tutor> {
    const tutor = new Tutor(api);
    try {
      tutor.state = { ...tutor.state, ...(await api.course()) };
      await tutor.navigate();
    } catch (error) {
      tutor.#report(`The course did not load. ${(error as Error).message}`);
    }
    return tutor;
  }

  get hasUnsaved(): boolean {
    return this.#progress.hasUnsaved;
  }

  dispatch = (action: CourseAction): void => {
    const before = this.state;
    this.state = reduceCourse(before, action);
    const { last } = this.state;
    if (last && (action.type === "opened" || last !== before.last)) this.#progress.saveLast(last);
    const text = this.#progress.save(before.progress, this.state.progress);
    this.playground.dispatch({ type: "troubled", with: "progress", text });
    this.onChange();
  };

  /** Shows the lesson or the chapter that the URL names. */
  async navigate(): Promise<void> {
    const id = readCourseAddress(new URL(location.href), this.api.root) ?? "";
    const navigation = ++this.#navigations;
    if (!headingsOf(this.state).some((heading) => heading.id === id)) {
      const known = id === "" || this.state.chapters.some((chapter) => chapter.id === id);
      return this.#list(id, known ? undefined : `This course has no lesson "${id}". These are its lessons.`);
    }
    const lesson = await this.api.lesson(id).catch((error: Error) => error);
    if (navigation !== this.#navigations) return;
    if (lesson instanceof Error) return this.#list(id, `The lesson did not load. ${lesson.message}`);
    this.playground.show(this.playground.state.mine.get(id) ?? startOf(lesson));
    this.dispatch({ type: "opened", lesson });
  }

  /** Follows a link within the course without loading the page again, unless it is meant for another tab. */
  follow = (event: MouseEvent): void => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const address = new URL(link.href);
    if (
      !address.href.startsWith(this.api.root.href) ||
      readCourseAddress(address, this.api.root) === undefined
    )
      return;
    event.preventDefault();
    const { lesson } = this.state;
    if (lesson && !lesson.exercise && link.rel === "next") this.dispatch({ type: "finished", id: lesson.id });
    if (address.href !== location.href) history.pushState(null, "", address);
    this.navigate();
  };

  storageChanged(key: string | null): void {
    if (this.#progress.holds(key)) this.dispatch({ type: "merged", progress: this.#progress.load() });
  }

  grade = (): void => {
    const { lesson } = this.state;
    if (lesson?.exercise) this.playground.grade(lesson.id);
  };

  /** Downloads the answer as one file for the teacher. Nothing goes to the server. */
  handIn(lesson: Lesson): void {
    const name = `${lesson.name}-hand-in.txtar`;
    download(name, writeHandIn(lesson, this.playground.state.shown.files));
    this.playground.dispatch({ type: "noted", text: `Downloaded ${name}. Give that file to your teacher.` });
  }

  reset(lesson: Lesson): void {
    this.playground.dispatch({
      type: "discarded",
      next: startOf(lesson),
      text: "The lesson is back at its start.",
    });
  }

  takeSolution(lesson: Lesson): void {
    this.playground.dispatch({
      type: "added",
      files: solutionFor(lesson, this.playground.state.shown.files),
    });
  }

  openAsOwn({ title }: Lesson): void {
    const mesh = this.#keepAsOwn({ ...this.playground.state.shown, title });
    if (!mesh) {
      this.#report("This browser's storage is full or blocked, so no copy was made.");
      return;
    }
    this.#own.saveBookmark({ kind: "mine", id: mesh.id, layout: mesh.layout });
    location.assign(this.api.root);
  }

  export = (): void => {
    const { progress, last } = this.state;
    download(BACKUP_NAME, writeBackup({ progress, last, edits: this.playground.state.mine }));
  };

  import = async (picked: Picked[]): Promise<void> => {
    this.#report(undefined);
    try {
      for (const [, file] of picked) {
        if (file.size > MAX_BACKUP_BYTES) throw new Error(NO_BACKUP);
        await this.#merge(await file.text());
      }
    } catch (error) {
      this.#report((error as Error).message);
    }
  };

  async #merge(text: string): Promise<void> {
    const { progress, edits, last } = readBackup(text);
    const starts = await this.#startsOf([...edits.keys()].filter((id) => this.playground.state.mine.has(id)));
    const { dispatch, state } = this.playground;
    const { taken, aside } = sortImported(edits, state.mine, this.#own.meshes(), starts);
    this.dispatch({ type: "merged", progress, last: lastAfterImport(this.state, last, state.mine) });
    for (const [id, content] of taken) this.#synced(id, content);
    dispatch({
      type: "troubled",
      with: "storage",
      text: this.#edits.save(state.mine, this.playground.state.mine),
    });
    if (!aside.every((mesh) => this.#keepAsOwn({ ...mesh, title: `${mesh.title} (imported)` })))
      throw new Error("This browser's storage is full, so some edits were not imported. Keep the file.");

    const lessons = plural(new Set([...progress.keys(), ...edits.keys()]).size, "lesson");
    const both = ` Your edits to ${plural(aside.length, "lesson")} differ and are kept; the file's are among your own meshes.`;
    dispatch({ type: "noted", text: `Imported ${lessons}.${aside.length > 0 ? both : ""}` });
  }

  /**
   * The starting files of these lessons. One that fails to load is left out, so that an import keeps both sets of edits
   * to it.
   */
  async #startsOf(ids: readonly string[]): Promise<Map<string, Files>> {
    const starts = new Map<string, Files>();
    for (const { id } of headingsOf(this.state).filter(({ id }) => ids.includes(id))) {
      const lesson = await this.api.lesson(id).catch(() => undefined);
      if (lesson) starts.set(id, startOf(lesson).files);
    }
    return starts;
  }

  #synced(id: string, content?: Content): void {
    this.playground.dispatch({ type: "synced", id, content });
  }

  #keepAsOwn({ title, name, files, layout }: Content): Mesh | undefined {
    const mesh = { id: newId(), title: freeTitle(title, this.#own.meshes()), name, files, layout };
    return this.#own.save(new Map(), new Map([[mesh.id, mesh]])) ? undefined : mesh;
  }

  #list(chapter: string, trouble?: string): void {
    this.playground.show(this.#idle);
    this.dispatch({ type: "listed", chapter });
    this.#report(trouble);
  }

  #report(text: string | undefined): void {
    this.playground.dispatch({ type: "troubled", with: "opening", text });
  }
}
