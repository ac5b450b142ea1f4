// Where the learner is in the course, and how far they have come. A lesson's edits are a mesh, in app.ts.
import type { Chapter, Heading, Lesson, Track } from "../protocol";

/**
 * A learner's progress in one lesson. Neither field ever decreases, so any two records of a lesson merge without loss.
 */
export interface LessonProgress {
  readonly done: boolean;
  /** How many hints have been opened. */
  readonly hints: number;
}

export type CourseProgress = ReadonlyMap<string, LessonProgress>;

export interface CourseState {
  readonly tracks: readonly Track[];
  readonly chapters: readonly Chapter[];
  readonly progress: CourseProgress;
  /** The open lesson. If there is none, the table of contents is shown, scrolled to `chapter`. */
  readonly lesson?: Lesson;
  readonly chapter?: string;
  /** The lesson that was open last. */
  readonly last?: string;
}

export type CourseAction =
  | { type: "opened"; lesson: Lesson }
  | { type: "listed"; chapter?: string }
  | { type: "finished"; id: string }
  | { type: "hinted" }
  /** Progress from another tab, or from an imported file. */
  | { type: "merged"; progress: CourseProgress; last?: string };

export const NO_PROGRESS: LessonProgress = { done: false, hints: 0 };

export function reduceCourse(state: CourseState, action: CourseAction): CourseState {
  const merged = (more: Iterable<readonly [string, LessonProgress]>) => {
    const progress = new Map(state.progress);
    for (const [id, record] of more) progress.set(id, join(progressOf(state, id), record));
    return { ...state, progress };
  };
  switch (action.type) {
    case "opened":
      return { ...state, lesson: action.lesson, last: action.lesson.id };
    case "listed":
      return { ...state, lesson: undefined, chapter: action.chapter };
    case "finished":
      return merged([[action.id, { done: true, hints: 0 }]]);
    case "hinted": {
      if (!state.lesson) return state;
      const { id, hints } = state.lesson;
      return merged([[id, { done: false, hints: Math.min(progressOf(state, id).hints + 1, hints.length) }]]);
    }
    case "merged":
      return { ...merged(action.progress), last: action.last ?? state.last };
  }
}

/** Merges two records of one lesson. It returns `a` itself if `b` adds nothing. */
export function join(a: LessonProgress, b: LessonProgress): LessonProgress {
  const [done, hints] = [a.done || b.done, Math.max(a.hints, b.hints)];
  return done === a.done && hints === a.hints ? a : { done, hints };
}

export function progressOf({ progress }: CourseState, id: string): LessonProgress {
  return progress.get(id) ?? NO_PROGRESS;
}

export function chapterOf({ chapters }: CourseState, lesson: string): Chapter | undefined {
  return chapters.find(({ id }) => lesson.startsWith(`${id}/`));
}

/** The lessons of a track or, without one, of all. */
export function headingsOf({ chapters }: CourseState, track?: string): Heading[] {
  return chapters.flatMap((chapter) =>
    track === undefined || chapter.track === track ? chapter.lessons : [],
  );
}

/** The lessons that teach the same idea, each with its track. */
export function twinsOf(state: CourseState, { twins = [] }: Heading): { twin: Heading; track: Track }[] {
  return twins.flatMap((id) => {
    const chapter = chapterOf(state, id);
    const twin = chapter?.lessons.find((heading) => heading.id === id);
    const track = state.tracks.find((each) => each.id === chapter?.track);
    return twin && track ? { twin, track } : [];
  });
}

/** They are in the lesson's own track. */
export function neighboursOf(state: CourseState, id: string): { previous?: Heading; next?: Heading } {
  const all = headingsOf(state, chapterOf(state, id)?.track);
  const at = all.findIndex((heading) => heading.id === id);
  return { previous: all[at - 1], next: all[at + 1] };
}

/** A track's first lesson that is not done, searching from the last one opened and wrapping round to the start. */
export function lessonToContinue(state: CourseState, track: string): Heading | undefined {
  const all = headingsOf(state, track);
  const at = all.findIndex(({ id }) => id === state.last);
  return [...all.slice(Math.max(at, 0)), ...all].find(({ id }) => !progressOf(state, id).done);
}

/** An import's last lesson becomes this browser's, unless a later one of its track has been worked on here. */
export function lastAfterImport(
  state: CourseState,
  imported: string | undefined,
  edited: ReadonlyMap<string, unknown>,
): string | undefined {
  const all = headingsOf(state, chapterOf(state, imported ?? "")?.track);
  const at = all.findIndex(({ id }) => id === imported);
  const isFurther = all.slice(at + 1).some(({ id }) => progressOf(state, id).done || edited.has(id));
  return at < 0 || (isFurther && state.last !== undefined) ? state.last : imported;
}
