import type { ComponentChildren } from "preact";
import type { Finding } from "../../protocol";
import { withParties } from "../../state/parties";
import { Panel } from "../Panel";
import { FindingCard } from "./FindingCard";

interface Props {
  findings: readonly Finding[];
  /** The buttons at the foot of each. */
  actions?(finding: Finding): ComponentChildren;
}

export function Findings({ findings, actions }: Props) {
  if (findings.length === 0) return null;
  return (
    <Panel title="Findings">
      <ul class="cards">
        {withParties(findings).map(({ finding, parties }, index) => (
          <li key={index}>
            <FindingCard finding={finding} parties={parties} actions={actions?.(finding)} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}
