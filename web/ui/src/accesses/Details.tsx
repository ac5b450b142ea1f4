import { count } from "../format";
import { PlaceLink } from "../panels/PlaceLink";
import { isThread, type Pick } from "./model";
import { linksOf, recordOf, type Scene } from "./scene";
import { describeMark, formatValue, nameElement, nameThread, VERBS } from "./words";

const MOST_LISTED = 48;

/** The picked thread's elements, or the picked element's threads, in words. */
export function Details({ scene, pick, onPick }: { scene: Scene; pick: Pick; onPick(pick: Pick): void }) {
  const { launch, scope, types } = scene;
  const links = linksOf(scene, pick);
  if (links.length > MOST_LISTED) links.sort((a, b) => Number(b.faulty) - Number(a.faulty));
  const { marks } = recordOf(scene, pick);
  const faults = isThread(pick) ? [] : [...new Set(marks.map((mark) => describeMark(launch, mark)))];
  const within = scope.phase !== undefined ? " in this phase" : "";
  const nobody = scope.everyBlock ? "No thread" : "None of these threads";
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it
    <section class="access-details" aria-label="Picked" tabIndex={0}>
      <p>
        <strong class={isThread(pick) ? undefined : "mono"}>
          {isThread(pick) ? nameThread(launch, pick).replace("t", "T") : nameElement(launch, pick)}
        </strong>{" "}
        {faults.length > 0 && <span class="fault">{faults.join(" ")}</span>}
        {links.length + faults.length === 0 && (
          <span class="muted">
            {isThread(pick) ? `reads and writes nothing${within}.` : `${nobody} touches it${within}.`}
          </span>
        )}
      </p>
      <ul>
        {links.slice(0, MOST_LISTED).map(({ block, thread, array, index, site, bits, faulty }, i) => {
          const value = formatValue(bits, types[array]);
          const other = isThread(pick) ? { array, index } : { block, thread };
          const link = (
            <button type="button" class="link" onClick={() => onPick(other)}>
              {isThread(other) ? nameThread(launch, other) : nameElement(launch, other)}
            </button>
          );
          const verb = VERBS[site.access];
          const result = site.access === "atomic" ? `to ${value}` : `= ${value}`;
          return (
            <li key={i} class={faulty ? "faulty" : undefined}>
              {faulty && <span class="sign bad" role="img" aria-label="At fault:" />}
              {isThread(pick) ? (
                <span>
                  {verb} {link} {value && result}
                </span>
              ) : (
                <span>
                  {link} {verb} {value && site.access === "atomic" ? `it ${result}` : (value ?? "it")}
                </span>
              )}
              <PlaceLink place={site} />
            </li>
          );
        })}
        {links.length > MOST_LISTED && (
          <li class="muted">{`and ${count(links.length - MOST_LISTED)} more`}</li>
        )}
      </ul>
    </section>
  );
}
