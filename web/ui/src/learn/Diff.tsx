import { useMemo } from "preact/hooks";
import { readDiff } from "../state/lesson";
import { linesOf, type Token } from "./highlight";

const TAGS = { added: "ins", removed: "del", same: "div", file: "div", gap: "div" } as const;

interface DiffProps {
  diff: string;
  before: Record<string, string>;
  after: Record<string, string>;
}

export function Diff({ diff, before, after }: DiffProps) {
  return useMemo(() => {
    let old: Token[][] = [];
    let fresh: Token[][] = [];
    const lines = readDiff(diff).map(({ kind, text, number }, index) => {
      if (kind === "file")
        [old, fresh] = [linesOf(before[text] ?? "", text), linesOf(after[text] ?? "", text)];
      const tokens = number ? (kind === "removed" ? old : fresh)[number - 1] : [{ text, classes: "" }];
      const Tag = TAGS[kind];
      return (
        <Tag key={index} class={kind}>
          {tokens?.map(({ text, classes }, index) => (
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
