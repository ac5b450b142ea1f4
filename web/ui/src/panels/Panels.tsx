import { useMemo } from "preact/hooks";
import { plural } from "../format";
import { Lazy } from "../shell/Lazy";
import { isUp } from "../state/run";
import { chosenProgram } from "../state/scene";
import { RefusedEdit } from "./Changes";
import { Expects } from "./Expects";
import { Findings } from "./finding/Findings";
import { Mesh } from "./Mesh";
import { Memory } from "./memory/Memory";
import { Output } from "./Output";
import { Fold, type PanelProps } from "./Panel";
import { Pictures } from "./Pictures";
import { Plots } from "./Plots";
import { Send } from "./Send";
import { Tickets, ticketSummary } from "./Tickets";
import { Tasks } from "./timeline/Tasks";
import { useAnswers } from "./useAnswers";
import { Waiting } from "./Waiting";
import { WrittenFiles } from "./WrittenFiles";
import { size } from "./words";

const loadDeviceFolds = async () => (await import("./cuda/DeviceFolds")).DeviceFolds;

/** The fallback for a run whose samples cannot be drawn: only its findings and its output. */
export function PlainPanels({ scene }: Pick<PanelProps, "scene">) {
  return (
    <>
      <p class="card finding warning" role="alert">
        This run sent samples that the page cannot draw, so only its findings and output are shown.
      </p>
      <Findings findings={scene.run.findings} />
      <Output scene={scene} />
    </>
  );
}

/** A run's panels, in this order: findings, output and pictures, the diagram, and the collapsible details. */
export function Panels(props: PanelProps) {
  const { scene, view, setView } = props;
  const { run, moment } = scene;
  const program = chosenProgram(moment, view);
  const [picture] = run.pictures.values();
  const findings = useMemo(() => <Findings findings={run.findings} />, [run.findings]);
  const answers = useAnswers(run);
  const fold = { view, setView };
  const { trace } = run.history ?? {};
  const tasks = (trace?.tasks?.length ?? 0) + (trace?.missed ?? 0) + run.traced;

  return (
    <>
      {isUp(run) && <RefusedEdit />}
      {findings}
      {run.liveMode && isUp(run) && <Waiting liveMode={run.liveMode} />}
      <div
        class={picture ? "stage pictured" : "stage"}
        style={{ "--aspect": picture && picture.width / picture.height }}
      >
        {picture && <Pictures {...props} />}
        {(run.printed > 0 || (!program && run.findings.length === 0)) && <Output scene={scene} />}
      </div>
      {program && <Mesh {...props} program={program} />}
      {run.plots.length > 0 && <Plots plots={run.plots} drawn={moment.plots} />}
      <WrittenFiles files={run.written} />
      <div class="folds">
        {run.device && <Lazy load={loadDeviceFolds} props={{ ...props, device: run.device }} />}
        {program && isUp(run) && (
          <Fold
            {...fold}
            name="send"
            title="Send"
            aside="a ticket or a message to the running mesh"
            openAtFirst
          >
            <Send {...props} program={program} answers={answers} />
          </Fold>
        )}
        {program && (
          <Fold {...fold} name="tickets" title="Tickets" aside={ticketSummary(moment.programs)}>
            <Tickets {...props} program={program} />
          </Fold>
        )}
        {program && (
          <Fold {...fold} name="timeline" title="Timeline" aside={plural(tasks, "task")}>
            <Tasks scene={scene} />
          </Fold>
        )}
        {program && run.layout && (
          <Fold
            {...fold}
            name="memory"
            title="Memory"
            aside={`a mailbox of ${size(run.layout.mailbox_bytes)}`}
          >
            <Memory {...props} layout={run.layout} program={program} />
          </Fold>
        )}
        {run.expects.length > 0 && <Expects {...fold} expects={run.expects} />}
      </div>
    </>
  );
}
