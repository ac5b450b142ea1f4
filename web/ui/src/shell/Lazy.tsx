import { type FunctionComponent, h } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Guard } from "./Guard";

interface Props<P> {
  load(): Promise<FunctionComponent<P>>;
  props: P;
}

/** A part of the page whose code is fetched when it is first shown. */
export function Lazy<P extends object>({ load, props }: Props<P>) {
  const [loaded, setLoaded] = useState<{ part?: FunctionComponent<P> }>();
  useLayoutEffect(() => {
    load().then(
      (part) => setLoaded({ part }),
      () => setLoaded({}),
    );
  }, [load]);
  const failure = (
    <p class="card finding warning" role="alert">
      This part of the page could not be shown. Reload the page.
    </p>
  );
  return loaded && (loaded.part ? <Guard instead={failure}>{h(loaded.part, props)}</Guard> : failure);
}
