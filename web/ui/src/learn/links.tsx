import type { Heading } from "../protocol";
import { Icon } from "../shell/Icon";

/** Without a lesson, it leads to the contents. */
export function linkTo(lesson?: Heading): string {
  return lesson ? `learn/${lesson.id}` : "learn";
}

/** Following a link whose `rel` is next finishes a lesson that is no exercise. */
export function NextLink({ next, primary }: { next?: Heading; primary: boolean }) {
  return (
    <a class={primary ? "button primary next" : "button next"} rel="next" href={linkTo(next)}>
      <span>{next ? `Next: ${next.title}` : "Finish the course"}</span>
      <Icon name="forth" />
    </a>
  );
}
