import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import type { Finding } from "../../protocol";
import { withParties } from "../../state/parties";
import { OfCuda } from "../kind";
import { Panel } from "../Panel";
import { Debugging, debugButtons } from "./DebugThis";
import { FindingCard } from "./FindingCard";

interface Props {
  title?: string;
  findings: readonly Finding[];
  /** The buttons at the foot of each. */
  actions?(finding: Finding): ComponentChildren;
}

export function Findings({ title = "Findings", findings, actions }: Props) {
  const debug = useContext(Debugging);
  const cuda = useContext(OfCuda);
  if (findings.length === 0) return null;
  return (
    <Panel title={title}>
      <ul class="cards">
        {withParties(findings).map(({ finding, parties }, index) => (
          <li key={index}>
            <FindingCard
              finding={finding}
              parties={parties}
              actions={together(actions?.(finding), debugButtons(finding, parties, debug, cuda))}
            />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

/** A card without buttons has no foot. */
function together(...buttons: ComponentChildren[]): ComponentChildren {
  return buttons.flat().some(Boolean) && buttons;
}
