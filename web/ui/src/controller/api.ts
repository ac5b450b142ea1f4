// The server's HTTP routes, as docs/api.md describes them. A failure throws an Error whose message is for the user.

import type { Message } from "../messages";
import type {
  Course,
  Example,
  Finding,
  Lesson,
  Profile,
  ProfileComparison,
  Profiles,
  Reference,
  Refusal,
  RunRequest,
  Share,
  Shared,
  Workers,
} from "../protocol";
import type { Content } from "../state/workspace";
import { readView, writeView } from "../storage/formats";

/** How long a request may take. A run has no such limit, since it may wait in the queue. */
const TIMEOUT_MS = 45_000;
/** The list of workers is polled, so a late answer is of no use. */
const WORKERS_TIMEOUT_MS = 7000;

export function describeRefusal({ message, hint }: Refusal): string {
  return `The server refused: ${message}${hint ? ` (${hint})` : ""}.`;
}

export class Api {
  #reference?: Promise<Reference>;

  /** `root` is the server's root, which may lie under a proxy's prefix. */
  constructor(readonly root: URL) {}

  get socket(): URL {
    return new URL("api/v1/socket?explain", this.root.href.replace(/^http/, "ws"));
  }

  async examples(): Promise<Example[]> {
    return (await (await this.#fetch("examples")).json()).examples;
  }

  async course(): Promise<Course> {
    return (await this.#fetch("course")).json();
  }

  async lesson(id: string): Promise<Lesson> {
    return (await this.#fetch(`lessons/${id}`)).json();
  }

  async workers(): Promise<Workers> {
    return (await this.#fetch("workers", { signal: AbortSignal.timeout(WORKERS_TIMEOUT_MS) })).json();
  }

  /** The help for C, manifests and scripts. It is fetched on first use, and again after a failure. */
  reference = (): Promise<Reference> => {
    this.#reference ??= this.#fetch("reference")
      .then((response) => response.json())
      .catch((error) => {
        this.#reference = undefined;
        throw error;
      });
    return this.#reference;
  };

  async diagnose({ name, files }: Content, signal: AbortSignal): Promise<Finding[]> {
    const messages = await this.run({ name, files: Object.fromEntries(files), diagnose: true }, signal);
    return messages.flatMap(({ finding }) => finding ?? []);
  }

  async compare(before: Profile, after: Profile): Promise<ProfileComparison> {
    const profiles: Profiles = { before, after };
    return (await this.#fetch("comparisons", { method: "POST", body: JSON.stringify(profiles) })).json();
  }

  /** Profiles a mesh for the SASS of its kernels. */
  async assemble({ name, files, layout: { seed } }: Content, signal: AbortSignal): Promise<Profile> {
    const request = { name, files: Object.fromEntries(files), seed, profile: true, sass: true };
    const messages = await this.run(request, signal);
    const profile = messages.find((message) => message.profile)?.profile;
    if (profile) return profile;
    const error = messages.find(({ finding }) => finding?.severity === "error")?.finding;
    throw new Error(`There is no SASS: ${error?.message ?? "the run was cut short"}.`);
  }

  /** Runs over HTTP and returns all the messages at once. This leaves the websocket's run undisturbed. */
  async run(request: RunRequest, signal: AbortSignal): Promise<Message[]> {
    const response = await this.#fetch("runs", { method: "POST", body: JSON.stringify(request), signal });
    return (await response.text()).split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  }

  /** Stores a mesh, and gives its link. */
  async share({ title, name, files, layout }: Content): Promise<URL> {
    const share: Share = { name, files: Object.fromEntries(files), view: writeView(layout, title) };
    const body = JSON.stringify(share);
    const { path }: Shared = await (await this.#fetch("shares", { method: "POST", body })).json();
    return new URL(path, this.root);
  }

  async shared(id: string): Promise<Content> {
    const missing = (refusal?: Refusal) =>
      `This server has nothing under that link: ${refusal?.hint ?? "check that the link was copied whole"}.`;
    const { name, files, view }: Share = await (await this.#fetch(`shares/${id}`, {}, missing)).json();
    const { title, layout } = readView(view);
    return {
      title: title || name || "Shared",
      name: name || "mesh",
      files: new Map(Object.entries(files)),
      layout,
    };
  }

  async #fetch(
    route: string,
    request?: RequestInit,
    missing?: (refusal?: Refusal) => string,
  ): Promise<Response> {
    const url = new URL(`api/v1/${route}`, this.root);
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS), ...request }).catch(
      ({ name }) => {
        throw new Error(
          name === "TimeoutError" ? "The server does not answer." : "The server cannot be reached.",
        );
      },
    );
    if (response.ok) return response;
    // A proxy's error is not JSON.
    const refusal: Refusal | undefined = (await response.json().catch(() => undefined))?.error;
    if (response.status === 404 && missing) throw new Error(missing(refusal));
    throw new Error(describeRefusal(refusal ?? { message: `status ${response.status}` }));
  }
}
