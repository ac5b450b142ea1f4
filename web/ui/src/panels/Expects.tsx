import { useMemo } from "preact/hooks";
import { count } from "../format";
import type { Checked } from "../protocol";
import { Fold, type PanelProps } from "./Panel";
import { PlaceLink } from "./PlaceLink";

const LISTED = 50;

interface Props extends Pick<PanelProps, "view" | "setView"> {
  expects: readonly Checked[];
}

/** The script's calls of expect, failures first. Stored views know the pane as `checks`. */
export function Expects({ expects, ...fold }: Props) {
  const { passed, listed } = useMemo(() => {
    const failed = expects.filter((each) => !each.ok);
    const listed = failed.concat(expects.filter((each) => each.ok)).slice(0, LISTED);
    return { passed: expects.length - failed.length, listed };
  }, [expects]);
  return (
    <Fold
      {...fold}
      name="checks"
      title="Expects"
      aside={`${count(passed)} of ${count(expects.length)} passed`}
    >
      <ul class="expects">
        {listed.map((each, index) => (
          <li key={index}>
            <span
              class={each.ok ? "sign good" : "sign bad"}
              role="img"
              aria-label={each.ok ? "passed" : "failed"}
            />
            <span class="what">{each.what || "expect"}</span>
            <PlaceLink place={each} />
          </li>
        ))}
        {expects.length > LISTED && <li class="muted">and {count(expects.length - LISTED)} more</li>}
      </ul>
    </Fold>
  );
}
