import { type ComponentChildren, createContext } from "preact";
import type { Finding } from "../../protocol";
import { conflictOf, type Party } from "../../state/parties";
import { isDebuggable } from "../../state/session";

interface Way {
  /** Whether the findings' run has begun. */
  began: boolean;
  debug(finding: Finding, side: number): void;
}

/** The way from a finding into the debugger, where there is one. */
export const Debugging = createContext<Way | undefined>(undefined);

/** A race has a button for each side. */
export function debugButtons(
  finding: Finding,
  parties: readonly Party[],
  way: Way | undefined,
): ComponentChildren {
  if (!way || !isDebuggable(finding, way.began)) return undefined;
  return (conflictOf(finding) ? parties : [undefined]).map((party, side) => (
    <button
      key={side}
      type="button"
      class="button small"
      title={party ? `Stop just before ${party.who}` : "Stop just before this happens"}
      onClick={() => way.debug(finding, side)}
    >
      Debug this {party && <span class={`party-tag side-${party.side}`}>{party.letter}</span>}
    </button>
  ));
}
