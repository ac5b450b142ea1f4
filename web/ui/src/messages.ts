// The page's view of the generated protocol: names for parts of its types, and what Go's types cannot express.
import type {
  ControlAction,
  ControlFields,
  DebugCommand,
  LaneGroup,
  MoveKind,
  NodeLanes,
  Picture,
  ProgramState,
  ServerMessage,
  Span,
  TicketState,
  Worker,
} from "./protocol";

export const WARP_LANES = 32;

/** A ticket's phases in order. A `TicketRow` holds an index into this list. */
export const PHASES = ["published", "running", "done"] as const satisfies readonly TicketState["phase"][];

/** One message about the run whose id is `run`. An event that this page does not know leaves the other fields unset. */
export interface Message extends Omit<ServerMessage, "v"> {
  run: number;
  /** When it arrived, in milliseconds on the page's clock. The connection adds this. */
  at?: number;
}

type ControlOf<Do extends ControlAction, Field extends keyof ControlFields = never> = { do: Do } & Required<
  Pick<ControlFields, Field>
>;

type Recipient = "program" | "system";

/** A message to a running mesh. Each action has just the fields that it needs. */
export type Control =
  | ControlOf<"pause" | "resume" | "stop">
  | ControlOf<"speed", "speed">
  | ControlOf<"debug", "debug">
  | ControlOf<"watch", Recipient | "offset" | "bytes">
  | ControlOf<"input" | "request", Recipient | "data">
  | ControlOf<"push", Recipient | "words">
  | ControlOf<"call", Recipient | "op" | "arg">
  | ControlOf<"start_policy" | "stop_policy", Recipient>
  | ControlOf<"upgrade", "files">
  | ControlOf<"rollback">
  | ControlOf<"reset", "program">;

/** A change of a mesh that is up, before it has the editor's files. A rollback undoes the whole of the last upgrade. */
export type ChangeRequest = ControlOf<"upgrade"> | ControlOf<"rollback"> | ControlOf<"reset", "program">;

/** Where a mesh runs: on the simulator or on a GPU. */
export type Backend = Worker["on"];

/** Identifies one program of one system. */
export type ProgramId = Pick<ProgramState, "system" | "slot">;

/** Identifies one node of a mesh. */
export type NodeId = Omit<NodeLanes, "warps">;

export type PixelFormat = Picture["format"];

export type LaneState = LaneGroup["state"];

export type WordType = NonNullable<Span["type"]>;

/** The part of a debugger command that says where to go. Without `move`, the debugger stays at the same point. */
export type Move = Pick<DebugCommand, "move" | "back" | "of" | "finding" | "side" | "to" | "focus">;

/** The moves that have a step button, and can also go backwards. */
export type StepKind = Exclude<MoveKind, "writer" | "finding" | "seek">;
