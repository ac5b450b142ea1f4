import { render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Api } from "../controller/api";
import type { Snippet } from "../protocol";
import { Example } from "./Example";
import { tokensOf } from "./highlight";

interface Props {
  /**
   * It is inserted unescaped, so it must come from the server, which renders it from Markdown with raw HTML turned off.
   */
  html: string;
  snippets: readonly Snippet[];
  api: Api;
  reveal(pane: string): void;
}

/** A lesson's HTML, with its code highlighted, its snippets runnable and its links to panes working. */
export function Prose({ html, snippets, api, reveal }: Props) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const root = ref.current;
    if (!root) return undefined;
    root.innerHTML = html;
    const places = [...root.querySelectorAll<HTMLElement>("[data-snippet]")];
    for (const place of places) {
      const snippet = snippets[Number(place.dataset.snippet)];
      place.replaceChildren();
      if (snippet) render(<Example snippet={snippet} api={api} />, place);
    }
    for (const code of root.querySelectorAll("pre > code")) colour(code);
    root.onclick = (event) => {
      const pane = (event.target as Element).closest<HTMLElement>("a[data-pane]")?.dataset.pane;
      if (!pane) return;
      event.preventDefault();
      reveal(pane);
    };
    return () => {
      for (const place of places) render(null, place);
    };
  }, [html]);
  return <div class="prose" ref={ref} />;
}

function colour(code: Element): void {
  const ending = code.className
    .replace("language-", ".")
    .replace(/python|starlark/, "star")
    .replace("cuda", "cu");
  const spans = tokensOf(code.textContent ?? "", ending).map(({ text, classes }) =>
    Object.assign(document.createElement("span"), { className: classes, textContent: text }),
  );
  code.replaceChildren(...spans);
}
