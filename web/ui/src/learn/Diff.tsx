import { useMemo } from "preact/hooks";
import { readDiff } from "../state/lesson";
import { tokensOf } from "./highlight";

const TAGS = { added: "ins", removed: "del", same: "div", file: "div", gap: "div" } as const;

export function Diff({ diff }: { diff: string }) {
  return useMemo(() => {
    let file = "";
    const lines = readDiff(diff).map(({ kind, text }, index) => {
      if (kind === "file") file = text;
      const Tag = TAGS[kind];
      return (
        <Tag key={index} class={kind}>
          {tokensOf(text, kind === "file" ? "" : file).map(({ text, classes }, index) => (
            <span key={index} class={classes}>
              {text}
            </span>
          ))}
        </Tag>
      );
    });
    return <div class="diff">{lines}</div>;
  }, [diff]);
}
