import type { Heading } from "../protocol";
import { Icon } from "../shell/Icon";

/** The URL of a lesson or, without one, of the table of contents. */
export function linkTo(lesson?: Heading): string {
  return lesson ? `learn/${lesson.id}` : "learn";
}

/** Following a link with rel="next" marks the open lesson as done, unless it is an exercise. */
export function NextLink({ next, primary }: { next?: Heading; primary: boolean }) {
  return (
    <a class={primary ? "button primary next" : "button next"} rel="next" href={linkTo(next)}>
      <span>{next ? `Next: ${next.title}` : "Finish the track"}</span>
      <Icon name="forward" />
    </a>
  );
}
