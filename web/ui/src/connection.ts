// The websocket. Once opened, it keeps opening again after every loss.
import { inWords, type Refusal } from "./api";
import { type Message, VERSION } from "./protocol";

// Messages are handed on in batches. The larger the last, the longer the next gathers,
// so that in a flood the page spends its time reading rather than drawing.
const MIN_GATHER_MS = 8;
const MAX_GATHER_MS = 250;

const MIN_RETRY_MS = 300;
const MAX_RETRY_MS = 5000;

const POLICY_VIOLATION = 1008;

export interface Listener {
  received(messages: Message[]): void;
  /** The socket is open, and what `closed` last said is over. */
  recovered(): void;
  closed(trouble: string): void;
}

export class Connection {
  #socket?: WebSocket;
  #unsent: string[] = [];
  #batch: Message[] = [];
  #gatherMs = MIN_GATHER_MS;
  #retryMs = MIN_RETRY_MS;
  #retry?: ReturnType<typeof setTimeout>;
  #everOpen = false;

  constructor(
    private readonly url: URL,
    private readonly listener: Listener,
  ) {}

  open = (): WebSocket => {
    clearTimeout(this.#retry);
    this.#socket ??= this.#dial();
    return this.#socket;
  };

  send(command: object): void {
    const text = JSON.stringify({ v: VERSION, ...command });
    const socket = this.open();
    this.#gatherMs = MIN_GATHER_MS;
    if (socket.readyState === WebSocket.OPEN) socket.send(text);
    else this.#unsent.push(text);
  }

  #dial(): WebSocket {
    const socket = new WebSocket(this.url);
    let refusal: Refusal | undefined;
    socket.onopen = () => {
      this.#everOpen = true;
      this.#retryMs = MIN_RETRY_MS;
      this.listener.recovered();
      for (const text of this.#unsent.splice(0)) socket.send(text);
    };
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const at = performance.now();
      for (const line of data.split("\n").filter(Boolean)) {
        const message: Message & { error?: Refusal } = JSON.parse(line);
        message.at = at;
        if (message.error) refusal = message.error;
        else if (this.#batch.push(message) === 1) setTimeout(() => this.#deliver(), this.#gatherMs);
        // Nothing follows an end or the answer to a step, so there is nothing to wait for.
        if (message.end || (message.reply && this.#batch.at(-2)?.debug)) this.#deliver();
      }
    };
    socket.onclose = ({ code }) => {
      this.#socket = undefined;
      this.#unsent = [];
      this.#deliver();
      // A refusal is no outage: it stays in view until the next thing is sent.
      if (refusal && code === POLICY_VIOLATION) return this.listener.closed(inWords(refusal));

      const what = this.#everOpen
        ? "The connection to the server was lost."
        : "The server cannot be reached.";
      this.listener.closed(`${what} Trying again; you can go on editing.`);
      // At random, so that a whole class does not come back at once.
      this.#retry = setTimeout(this.open, this.#retryMs * (0.5 + Math.random() / 2));
      this.#retryMs = Math.min(2 * this.#retryMs, MAX_RETRY_MS);
    };
    return socket;
  }

  #deliver(): void {
    if (this.#batch.length === 0) return;
    this.#gatherMs = Math.min(Math.max(this.#batch.length, MIN_GATHER_MS), MAX_GATHER_MS);
    this.listener.received(this.#batch.splice(0));
  }
}
