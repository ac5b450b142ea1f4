package abi

// mesh/abi.h is generated from this file, which therefore imports nothing. A constant's trailing
// comment gives its C name after MESH_, then its meaning. Names that start with IMPL_ are the
// runtime's own business. A field is a u32 unless its comment says otherwise.

// Ops and results.
const (
	OpTask        = 0          // OP_TASK: the ordinary task, and what policies publish
	OpInit        = 1          // OP_INIT: runs init, as ticket 0
	OpReq         = 2          // OP_REQ: a request is in the request window
	OpJob         = 0xfe       // OP_JOB: the task of a program with the job policy
	OpFollow      = 0xff       // OP_FOLLOW: reserved; it reaches the task like any other op
	ResultNone    = 0          // R_NONE: init's result
	ResultBadOp   = 0xffffffff // R_BAD_OP: the task does not know the op
	ResultJobFail = 0xffffffff // R_JOB_FAIL: the job failed
)

// Sizes and limits.
const (
	MailboxBytes       = 0x800000 // MAILBOX_BYTES: the whole mailbox
	ViewHeap           = 0x100000 // VIEW_HEAP: where the views start
	ViewAlign          = 0x1000   // IMPL_VIEW_ALIGN: a view starts on such a page
	Slots              = 32       // PROG_SLOTS: programs in a mesh
	MaxNodes           = 32       // PROG_MAX_NODES: nodes of a program
	RingCells          = 64       // PROG_RING: entries of a ticket ring
	ResultCells        = 64       // PROG_RESULTS: tickets of a program in flight
	MaxWarps           = 32       // MAX_WARPS: warps of a node
	WarpThreads        = 32       // NODE_THREADS: threads of a warp, which is the smallest node
	RuntimeSharedBytes = 0x200    // RT_SHARED_BYTES: the runtime's part of a node's shared memory
	MaxSharedBytes     = 0x37e00  // MAX_SHARED_BYTES: the most that a program's part can be
	NameBytes          = 16       // NAME_BYTES: a program's name with its NUL padding
	NameMax            = 15       // NAME_MAX: the longest name
	Counters           = 4        // COUNTERS: counters of a program
	MaxSystems         = 8        // MAX_SYSTEMS: copies of a mesh in lockstep
	ExchangeSlotBytes  = 32       // EX_SLOT_BYTES: what a system sends in a round
)

// States of a slot.
const (
	StateEmpty    = 0 // ST_EMPTY: no program, or an unloaded one
	StateLoaded   = 1 // ST_LOADED: halted, or not launched yet
	StateRunning  = 2 // ST_RUNNING: its kernel takes tickets
	StateStopping = 3 // ST_STOPPING: its kernel has been told to end
	StateFailed   = 4 // ST_FAILED: its kernel died
)

// Fault codes. P_FAULT keeps the first fault, as code | detail << 8.
const (
	FaultViewBounds   = 1 // FAULT_VIEW_BOUNDS: an access outside a view; the detail is its offset
	FaultPeerView     = 2 // FAULT_PEER_VIEW: a view that reads does not list; the detail is its slot
	FaultRespBounds   = 3 // FAULT_RESP_BOUNDS: a response too long; the detail is its length
	FaultPipe         = 7 // FAULT_PIPE: a push to a slot that is not fed; the detail is that slot
	FaultSharedBounds = 8 // FAULT_SHARED_BOUNDS: outside shared memory; the detail is the index or offset
)

// Answers of a push or a pop.
const (
	PipeOK           = 1  // PIPE_OK: the record went through
	PipeNone         = 0  // PIPE_NONE: full for a push, empty for a pop
	PipeNotConnected = -1 // PIPE_NOT_CONNECTED: no such inbox, or one that the program does not feed
	PipeSize         = -2 // PIPE_SIZE: reserved for a record of the wrong size
	PipeGone         = -3 // PIPE_GONE: the consumer's slot is empty or failed
)

// Other values.
const (
	Version          = 106        // RT_ABI: this layout's number, which loaders compare
	Magic            = 0x4853454d // MAGIC: "MESH", in H_MAGIC
	HeaderRevision   = 2          // VERSION: what H_VERSION holds
	PeerNone         = 0xffffffff // PEER_NONE: the number of a system that runs alone
	ReadsAll         = 0xffffffff // READS_ALL: the mask of reads = ["*"]
	PeerModeNone     = 0          // PEER_MODE_NONE: no access to the exchange page
	PeerModeLockstep = 1          // PEER_MODE_LOCKSTEP: peer = "lockstep"
)

// The header, at the start of the mailbox.
const (
	HeaderMagic     = 0x00 // H_MAGIC: MESH_MAGIC
	HeaderVersion   = 0x04 // H_VERSION: MESH_VERSION
	HeaderPeer      = 0x08 // H_PEER: this system's number, or MESH_PEER_NONE
	HeaderSystems   = 0x0c // H_SYSTEMS: how many systems run
	HeaderSMs       = 0x10 // H_SMS: the device's multiprocessors
	HeaderGroupRank = 0x14 // H_GROUP_RANK: this system's rank in its group
	HeaderGroupSize = 0x18 // H_GROUP_N: the group's size, 0 without one
)

// Regions of the mailbox.
const (
	TableBase      = 0x1000  // IMPL_TABLE_BASE: the program table
	EntryBytes     = 0x80    // IMPL_ENTRY_BYTES: one slot's entry
	ExtBase        = 0x2000  // IMPL_EXT_BASE: the entries' extensions
	ExtBytes       = 0x40    // IMPL_EXT_BYTES: one slot's extension
	ExchangeBase   = 0x3000  // EX_BASE: the exchange page of lockstep systems
	ExchangeStride = 0x80    // IMPL_EX_STRIDE: one system's part, which starts with its u64 round
	ExchangeSlots  = 0x40    // IMPL_EX_SLOTS: its two slots, within that part
	ControlBase    = 0x10000 // IMPL_CTL_BASE: the control blocks
	ControlBytes   = 0x2000  // IMPL_CTL_BYTES: one slot's control block
)

// A table entry, at mesh_prog_entry(slot).
const (
	EntryGen       = 0x00 // PT_GEN: the seqlock, odd while the host changes the entry or its extension
	EntryState     = 0x04 // PT_STATE: a MESH_ST_ value
	EntryName      = 0x08 // PT_NAME: the name, 16 bytes
	EntryViewOff   = 0x18 // PT_VIEW_OFF: the view's offset in the mailbox
	EntryViewBytes = 0x1c // PT_VIEW_BYTES: the view's size
	EntryNodes     = 0x20 // PT_NODES: nodes of the launch
	EntryWarps     = 0x24 // PT_WARPS: warps of a node
	EntryReadsMask = 0x28 // PT_READS_MASK: a bit for each slot whose view it may open
	EntryPeer      = 0x2c // PT_PEER: a MESH_PEER_MODE_ value
	EntryInputOff  = 0x30 // PT_INPUT_OFF: the input queue's offset in the view
	EntryInputLen  = 0x34 // PT_INPUT_LEN: the bytes that the queue holds, 0 without one
	EntryReqOff    = 0x38 // PT_REQ_OFF: the request window's offset in the view
	EntryReqMax    = 0x3c // PT_REQ_MAX: its size
	EntryRespOff   = 0x40 // PT_RESP_OFF: the response window's offset in the view
	EntryRespMax   = 0x44 // PT_RESP_MAX: its size
)

// An entry's extension, at mesh_prog_ext(slot).
const (
	ExtParam        = 0x00 // PX_PARAM: the manifest's param
	ExtScratchBytes = 0x04 // PX_SCRATCH_BYTES: the size of the scratch memory
	ExtScratch      = 0x08 // PX_SCRATCH: its device address, a u64
	ExtFeedsMask    = 0x10 // IMPL_PX_FEEDS: a bit for each other slot that it may push to
	ExtInboxOff     = 0x14 // IMPL_PX_INBOX_OFF: the inbox's offset in the mailbox
	ExtInboxCells   = 0x18 // IMPL_PX_INBOX_CELLS: cells of each of its rings
	ExtInboxRecord  = 0x1c // IMPL_PX_INBOX_RECORD: the bytes of a record
)

// A control block, at mesh_prog_ctl(slot).
const (
	CtlRingTail   = 0x000 // P_RING_TAIL: tickets published
	CtlShutdown   = 0x004 // P_SHUTDOWN: not 0 when nodes are to end
	CtlRun        = 0x008 // P_RUN: 1 while the policy is started
	CtlGate       = 0x00c // IMPL_P_GATE: whether the inbox takes pushes
	CtlReqSeq     = 0x010 // P_REQ_SEQ: the newest request's number, a u64
	CtlReqLen     = 0x018 // P_REQ_LEN: its length
	CtlRingHead   = 0x080 // P_RING_HEAD: ticket numbers that nodes have claimed
	CtlOnline     = 0x084 // P_ONLINE: nodes that have started
	CtlHalted     = 0x088 // P_HALTED: nodes that have ended
	CtlDone       = 0x08c // P_DONE: tickets finished
	CtlFault      = 0x090 // P_FAULT: the first fault, or 0
	CtlRunReq     = 0x094 // P_RUN_REQ: requests to start or stop, as n << 1 | on
	CtlRespSeq    = 0x098 // P_RESP_SEQ: the number of the last request answered, a u64
	CtlRespLen    = 0x0a0 // P_RESP_LEN: the answer's length
	CtlCounters   = 0x0b0 // P_COUNTERS: the four counters
	CtlHeartbeats = 0x100 // IMPL_P_HEARTBEATS: for each node, how often it found no ticket
	CtlPushing    = 0x180 // IMPL_P_PUSHING: device pushes in flight to the inbox
	CtlGrid       = 0x1c0 // IMPL_P_GRID: the two words of the grid barrier, for native threads
	CtlNodes      = 0x200 // IMPL_P_NODES: the nodes' records
	CtlRing       = 0x600 // IMPL_P_RING: the ticket ring
	CtlResults    = 0xa00 // IMPL_P_RESULTS: the result cells, which are also the trace ring
)

// A node's record.
const (
	NodeSM     = 0x00 // IMPL_NODE_SM: the multiprocessor that runs it
	NodeTasks  = 0x04 // IMPL_NODE_TASKS: tasks finished
	NodeLastOp = 0x08 // IMPL_NODE_LAST_OP: the op of the newest task
	NodeRound  = 0x0c // IMPL_NODE_ROUND: 0, or 1 + the end of the last round of the grid barrier that it has come to
	NodeBusy   = 0x10 // IMPL_NODE_BUSY: nanoseconds spent in tasks, a u64
	NodeBytes  = 0x20 // IMPL_NODE_BYTES: the record's size
)

// The grid barrier.
const (
	GridRound = 0x100 // IMPL_GRID_ROUND: what the arrivals of one round add up to
)

// An entry of the ticket ring.
const (
	TicketSeq   = 0x00 // IMPL_TICKET_SEQ: the ticket's number + 1, released last
	TicketOp    = 0x04 // IMPL_TICKET_OP: the op
	TicketArg   = 0x08 // IMPL_TICKET_ARG: the argument
	TicketCell  = 0x0c // IMPL_TICKET_CELL: which result cell to fill
	TicketBytes = 0x10 // IMPL_TICKET_BYTES: the entry's size
)

// A result cell.
const (
	ResultPhase    = 0x00 // IMPL_RESULT_PHASE: how far the ticket has got, released
	ResultNode     = 0x04 // IMPL_RESULT_NODE: the node that took it
	ResultValue    = 0x08 // IMPL_RESULT_VALUE: thread 0's return value
	ResultStart    = 0x10 // IMPL_RESULT_START: when the task began, a u64
	ResultEnd      = 0x18 // IMPL_RESULT_END: when it ended, a u64
	ResultBytes    = 0x20 // IMPL_RESULT_BYTES: the cell's size
	PhasePublished = 0    // IMPL_PHASE_PUBLISHED: no node has read the entry
	PhaseRunning   = 1    // IMPL_PHASE_RUNNING: the entry is free again
	PhaseDone      = 2    // IMPL_PHASE_DONE: the completion mark
)

// The input queue, in the view.
const (
	InputHead = 0  // IQ_HEAD: bytes that the host has added
	InputTail = 4  // IQ_TAIL: bytes that the device has taken
	InputData = 16 // IQ_DATA: the bytes
)

// One of an inbox's two rings, in the view.
const (
	PipeHead     = 0          // IMPL_PIPE_HEAD: cells that producers have claimed
	PipeFull     = 4          // IMPL_PIPE_FULL: pushes that found no room
	PipeTail     = 64         // IMPL_PIPE_TAIL: cells that consumers have claimed
	PipeEmpty    = 68         // IMPL_PIPE_EMPTY: device pops that found nothing, in the host's ring only
	PipeCells    = 112        // IMPL_PIPE_CELLS: the cells; the records follow at the next multiple of 16
	CellTurn     = 0          // IMPL_CELL_TURN: twice the position of the lap's first cell, + 1 when filled
	CellChecksum = 4          // IMPL_CELL_CHECKSUM: of the record and its position
	CellBytes    = 8          // IMPL_CELL_BYTES: a cell's size
	GateAbsent   = 0          // IMPL_GATE_ABSENT: the slot has no inbox
	GateOpen     = 1          // IMPL_GATE_OPEN: pushes are welcome
	GateHeld     = 2          // IMPL_GATE_HELD: pushes answer as if it were full
	ChecksumStep = 0x9e3779b9 // IMPL_CHECKSUM_STEP: ties a word to its index
	ChecksumMix  = 0x85ebca6b // IMPL_CHECKSUM_MIX: spreads its bits
)

// The print ring, which all programs share.
const (
	PrintHead      = 0x4000     // IMPL_PRINT_HEAD: bytes that threads have reserved
	PrintStop      = 0x4004     // IMPL_PRINT_STOP: why the C library traps, as code | detail << 8
	PrintTail      = 0x4080     // IMPL_PRINT_TAIL: bytes that the host has read and zeroed
	PrintData      = 0x80000    // IMPL_PRINT_DATA: the records
	PrintBytes     = 0x40000    // IMPL_PRINT_BYTES: room for records
	PrintMaxRecord = 0x4000     // IMPL_PRINT_MAX_RECORD: the largest record
	PrintSizeMask  = 0xffff     // IMPL_PRINT_SIZE_MASK: in a record's first word, its size
	PrintSlotShift = 16         // IMPL_PRINT_SLOT_SHIFT: there too, the slot that printed
	PrintTooLong   = 0x40000000 // IMPL_PRINT_TOO_LONG: there too, set if the call did not fit
	PrintReady     = 0x80000000 // IMPL_PRINT_READY: there too, released when the record is whole
)

// Why the C library traps.
const (
	StopAssertion = 1 // IMPL_STOP_ASSERTION: an assertion has failed
	StopAbort     = 2 // IMPL_STOP_ABORT: a call of abort
	StopExit      = 3 // IMPL_STOP_EXIT: a call of exit; the detail is its status
	StopFormat    = 4 // IMPL_STOP_FORMAT: a format that snprintf does not know; the detail is its byte
)
