import { render } from "preact";
import { App } from "./App";
import { Api } from "./api";
import { Playground } from "./playground";

// This script is in assets/, below the server's root.
const api = new Api(new URL("../", import.meta.url));
const playground = await Playground.open(api, new URL(location.href));

// Captured, so that the editor never sees it as Enter.
addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    if (event.shiftKey) playground.check();
    else playground.run();
  },
  { capture: true },
);

addEventListener("storage", ({ key }) => playground.store?.changed(key));
addEventListener("visibilitychange", () => playground.setHidden(document.hidden));
addEventListener("beforeunload", (event) => {
  if (playground.store?.hasUnsaved) event.preventDefault();
});

render(<App playground={playground} />, document.body);
