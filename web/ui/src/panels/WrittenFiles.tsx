import { download } from "../files/disk";
import { plural } from "../format";
import { fromBase64 } from "../state/bytes";
import { isWhole, type WrittenFile } from "../state/written";
import { Panel } from "./Panel";

/** The files that the script has written, as downloads. */
export function WrittenFiles({ files }: { files: ReadonlyMap<string, WrittenFile> }) {
  const whole = [...files].filter(([, file]) => isWhole(file));
  if (whole.length === 0) return null;
  return (
    <Panel title="Files" aside="written by the script">
      <ul class="written">
        {whole.map(([name, { size, parts }]) => (
          <li key={name}>
            <button
              type="button"
              class="button small"
              aria-label={`Download ${name}`}
              onClick={() => download(name.replaceAll("/", "-"), ...parts.map(fromBase64))}
            >
              Download
            </button>
            <code>{name}</code>
            <span class="muted">{plural(size, "byte")}</span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
