/* Code generated from internal/mesh/abi/layout.go by go generate ./rt. DO NOT EDIT. */

/** # Constants and the mailbox
 * Offsets count bytes, and a field is a `uint32_t` unless noted. Use the names: the offsets'
 * values change with `MESH_RT_ABI`. */
#ifndef MESH_ABI_H
#define MESH_ABI_H

#include "mesh/rt/inline.h"

/** Ops and results. */
#define MESH_OP_TASK 0 /* the ordinary task, and what policies publish */
#define MESH_OP_INIT 1 /* runs init, as ticket 0 */
#define MESH_OP_REQ 2 /* a request is in the request window */
#define MESH_OP_JOB 0xfe /* the task of a program with the job policy */
#define MESH_OP_FOLLOW 0xff /* reserved; it reaches the task like any other op */
#define MESH_R_NONE 0 /* init's result */
#define MESH_R_BAD_OP 0xffffffffu /* the task does not know the op */
#define MESH_R_JOB_FAIL 0xffffffffu /* the job failed */

/** Sizes and limits. */
#define MESH_MAILBOX_BYTES 0x800000 /* the whole mailbox */
#define MESH_VIEW_HEAP 0x100000 /* where the views start */
#define MESH_IMPL_VIEW_ALIGN 0x1000 /* a view starts on such a page */
#define MESH_PROG_SLOTS 32 /* programs in a mesh */
#define MESH_PROG_MAX_NODES 32 /* nodes of a program */
#define MESH_PROG_RING 64 /* entries of a ticket ring */
#define MESH_PROG_RESULTS 64 /* tickets of a program in flight */
#define MESH_MAX_WARPS 32 /* warps of a node */
#define MESH_NODE_THREADS 32 /* threads of a warp, which is the smallest node */
#define MESH_RT_SHARED_BYTES 0x200 /* the runtime's part of a node's shared memory */
#define MESH_MAX_SHARED_BYTES 0x37e00 /* the most that a program's part can be */
#define MESH_NAME_BYTES 16 /* a program's name with its NUL padding */
#define MESH_NAME_MAX 15 /* the longest name */
#define MESH_COUNTERS 4 /* counters of a program */
#define MESH_MAX_SYSTEMS 8 /* copies of a mesh in lockstep */
#define MESH_EX_SLOT_BYTES 32 /* what a system sends in a round */

/** States of a slot. */
#define MESH_ST_EMPTY 0 /* no program, or an unloaded one */
#define MESH_ST_LOADED 1 /* halted, or not launched yet */
#define MESH_ST_RUNNING 2 /* its kernel takes tickets */
#define MESH_ST_STOPPING 3 /* its kernel has been told to end */
#define MESH_ST_FAILED 4 /* its kernel died */

/** Fault codes. P_FAULT keeps the first fault, as code | detail << 8. */
#define MESH_FAULT_VIEW_BOUNDS 1 /* an access outside a view; the detail is its offset */
#define MESH_FAULT_PEER_VIEW 2 /* a view that reads does not list; the detail is its slot */
#define MESH_FAULT_RESP_BOUNDS 3 /* a response too long; the detail is its length */
#define MESH_FAULT_PIPE 7 /* a push to a slot that is not fed; the detail is that slot */
#define MESH_FAULT_SHARED_BOUNDS 8 /* outside shared memory; the detail is the index or offset */

/** Answers of a push or a pop. */
#define MESH_PIPE_OK 1 /* the record went through */
#define MESH_PIPE_NONE 0 /* full for a push, empty for a pop */
#define MESH_PIPE_NOT_CONNECTED (-1) /* no such inbox, or one that the program does not feed */
#define MESH_PIPE_SIZE (-2) /* reserved for a record of the wrong size */
#define MESH_PIPE_GONE (-3) /* the consumer's slot is empty or failed */

/** Other values. */
#define MESH_RT_ABI 106 /* this layout's number, which loaders compare */
#define MESH_MAGIC 0x4853454d /* "MESH", in H_MAGIC */
#define MESH_VERSION 2 /* what H_VERSION holds */
#define MESH_PEER_NONE 0xffffffffu /* the number of a system that runs alone */
#define MESH_READS_ALL 0xffffffffu /* the mask of reads = ["*"] */
#define MESH_PEER_MODE_NONE 0 /* no access to the exchange page */
#define MESH_PEER_MODE_LOCKSTEP 1 /* peer = "lockstep" */

/** The header, at the start of the mailbox. */
#define MESH_H_MAGIC 0x00 /* MESH_MAGIC */
#define MESH_H_VERSION 0x04 /* MESH_VERSION */
#define MESH_H_PEER 0x08 /* this system's number, or MESH_PEER_NONE */
#define MESH_H_SYSTEMS 0x0c /* how many systems run */
#define MESH_H_SMS 0x10 /* the device's multiprocessors */
#define MESH_H_GROUP_RANK 0x14 /* this system's rank in its group */
#define MESH_H_GROUP_N 0x18 /* the group's size, 0 without one */

/** Regions of the mailbox. */
#define MESH_IMPL_TABLE_BASE 0x1000 /* the program table */
#define MESH_IMPL_ENTRY_BYTES 0x80 /* one slot's entry */
#define MESH_IMPL_EXT_BASE 0x2000 /* the entries' extensions */
#define MESH_IMPL_EXT_BYTES 0x40 /* one slot's extension */
#define MESH_EX_BASE 0x3000 /* the exchange page of lockstep systems */
#define MESH_IMPL_EX_STRIDE 0x80 /* one system's part, which starts with its u64 round */
#define MESH_IMPL_EX_SLOTS 0x40 /* its two slots, within that part */
#define MESH_IMPL_CTL_BASE 0x10000 /* the control blocks */
#define MESH_IMPL_CTL_BYTES 0x2000 /* one slot's control block */

/** A table entry, at mesh_prog_entry(slot). */
#define MESH_PT_GEN 0x00 /* the seqlock, odd while the host changes the entry or its extension */
#define MESH_PT_STATE 0x04 /* a MESH_ST_ value */
#define MESH_PT_NAME 0x08 /* the name, 16 bytes */
#define MESH_PT_VIEW_OFF 0x18 /* the view's offset in the mailbox */
#define MESH_PT_VIEW_BYTES 0x1c /* the view's size */
#define MESH_PT_NODES 0x20 /* nodes of the launch */
#define MESH_PT_WARPS 0x24 /* warps of a node */
#define MESH_PT_READS_MASK 0x28 /* a bit for each slot whose view it may open */
#define MESH_PT_PEER 0x2c /* a MESH_PEER_MODE_ value */
#define MESH_PT_INPUT_OFF 0x30 /* the input queue's offset in the view */
#define MESH_PT_INPUT_LEN 0x34 /* the bytes that the queue holds, 0 without one */
#define MESH_PT_REQ_OFF 0x38 /* the request window's offset in the view */
#define MESH_PT_REQ_MAX 0x3c /* its size */
#define MESH_PT_RESP_OFF 0x40 /* the response window's offset in the view */
#define MESH_PT_RESP_MAX 0x44 /* its size */

/** An entry's extension, at mesh_prog_ext(slot). */
#define MESH_PX_PARAM 0x00 /* the manifest's param */
#define MESH_PX_SCRATCH_BYTES 0x04 /* the size of the scratch memory */
#define MESH_PX_SCRATCH 0x08 /* its device address, a u64 */
#define MESH_IMPL_PX_FEEDS 0x10 /* a bit for each other slot that it may push to */
#define MESH_IMPL_PX_INBOX_OFF 0x14 /* the inbox's offset in the mailbox */
#define MESH_IMPL_PX_INBOX_CELLS 0x18 /* cells of each of its rings */
#define MESH_IMPL_PX_INBOX_RECORD 0x1c /* the bytes of a record */

/** A control block, at mesh_prog_ctl(slot). */
#define MESH_P_RING_TAIL 0x000 /* tickets published */
#define MESH_P_SHUTDOWN 0x004 /* not 0 when nodes are to end */
#define MESH_P_RUN 0x008 /* 1 while the policy is started */
#define MESH_IMPL_P_GATE 0x00c /* whether the inbox takes pushes */
#define MESH_P_REQ_SEQ 0x010 /* the newest request's number, a u64 */
#define MESH_P_REQ_LEN 0x018 /* its length */
#define MESH_P_RING_HEAD 0x080 /* ticket numbers that nodes have claimed */
#define MESH_P_ONLINE 0x084 /* nodes that have started */
#define MESH_P_HALTED 0x088 /* nodes that have ended */
#define MESH_P_DONE 0x08c /* tickets finished */
#define MESH_P_FAULT 0x090 /* the first fault, or 0 */
#define MESH_P_RUN_REQ 0x094 /* requests to start or stop, as n << 1 | on */
#define MESH_P_RESP_SEQ 0x098 /* the number of the last request answered, a u64 */
#define MESH_P_RESP_LEN 0x0a0 /* the answer's length */
#define MESH_P_COUNTERS 0x0b0 /* the four counters */
#define MESH_IMPL_P_HEARTBEATS 0x100 /* for each node, how often it found no ticket */
#define MESH_IMPL_P_PUSHING 0x180 /* device pushes in flight to the inbox */
#define MESH_IMPL_P_GRID 0x1c0 /* the two words of the grid barrier, for native threads */
#define MESH_IMPL_P_NODES 0x200 /* the nodes' records */
#define MESH_IMPL_P_RING 0x600 /* the ticket ring */
#define MESH_IMPL_P_RESULTS 0xa00 /* the result cells, which are also the trace ring */

/** A node's record. */
#define MESH_IMPL_NODE_SM 0x00 /* the multiprocessor that runs it */
#define MESH_IMPL_NODE_TASKS 0x04 /* tasks finished */
#define MESH_IMPL_NODE_LAST_OP 0x08 /* the op of the newest task */
#define MESH_IMPL_NODE_ROUND 0x0c /* 0, or 1 + the end of the last round of the grid barrier that it has come to */
#define MESH_IMPL_NODE_BUSY 0x10 /* nanoseconds spent in tasks, a u64 */
#define MESH_IMPL_NODE_BYTES 0x20 /* the record's size */

/** The grid barrier. */
#define MESH_IMPL_GRID_ROUND 0x100 /* what the arrivals of one round add up to */

/** An entry of the ticket ring. */
#define MESH_IMPL_TICKET_SEQ 0x00 /* the ticket's number + 1, released last */
#define MESH_IMPL_TICKET_OP 0x04 /* the op */
#define MESH_IMPL_TICKET_ARG 0x08 /* the argument */
#define MESH_IMPL_TICKET_CELL 0x0c /* which result cell to fill */
#define MESH_IMPL_TICKET_BYTES 0x10 /* the entry's size */

/** A result cell. */
#define MESH_IMPL_RESULT_PHASE 0x00 /* how far the ticket has got, released */
#define MESH_IMPL_RESULT_NODE 0x04 /* the node that took it */
#define MESH_IMPL_RESULT_VALUE 0x08 /* thread 0's return value */
#define MESH_IMPL_RESULT_START 0x10 /* when the task began, a u64 */
#define MESH_IMPL_RESULT_END 0x18 /* when it ended, a u64 */
#define MESH_IMPL_RESULT_BYTES 0x20 /* the cell's size */
#define MESH_IMPL_PHASE_PUBLISHED 0 /* no node has read the entry */
#define MESH_IMPL_PHASE_RUNNING 1 /* the entry is free again */
#define MESH_IMPL_PHASE_DONE 2 /* the completion mark */

/** The input queue, in the view. */
#define MESH_IQ_HEAD 0 /* bytes that the host has added */
#define MESH_IQ_TAIL 4 /* bytes that the device has taken */
#define MESH_IQ_DATA 16 /* the bytes */

/** One of an inbox's two rings, in the view. */
#define MESH_IMPL_PIPE_HEAD 0 /* cells that producers have claimed */
#define MESH_IMPL_PIPE_FULL 4 /* pushes that found no room */
#define MESH_IMPL_PIPE_TAIL 64 /* cells that consumers have claimed */
#define MESH_IMPL_PIPE_EMPTY 68 /* device pops that found nothing, in the host's ring only */
#define MESH_IMPL_PIPE_CELLS 112 /* the cells; the records follow at the next multiple of 16 */
#define MESH_IMPL_CELL_TURN 0 /* twice the position of the lap's first cell, + 1 when filled */
#define MESH_IMPL_CELL_CHECKSUM 4 /* of the record and its position */
#define MESH_IMPL_CELL_BYTES 8 /* a cell's size */
#define MESH_IMPL_GATE_ABSENT 0 /* the slot has no inbox */
#define MESH_IMPL_GATE_OPEN 1 /* pushes are welcome */
#define MESH_IMPL_GATE_HELD 2 /* pushes answer as if it were full */
#define MESH_IMPL_CHECKSUM_STEP 0x9e3779b9u /* ties a word to its index */
#define MESH_IMPL_CHECKSUM_MIX 0x85ebca6bu /* spreads its bits */

/** The print ring, which all programs share. */
#define MESH_IMPL_PRINT_HEAD 0x4000 /* bytes that threads have reserved */
#define MESH_IMPL_PRINT_STOP 0x4004 /* why the C library traps, as code | detail << 8 */
#define MESH_IMPL_PRINT_TAIL 0x4080 /* bytes that the host has read and zeroed */
#define MESH_IMPL_PRINT_DATA 0x80000 /* the records */
#define MESH_IMPL_PRINT_BYTES 0x40000 /* room for records */
#define MESH_IMPL_PRINT_MAX_RECORD 0x4000 /* the largest record */
#define MESH_IMPL_PRINT_SIZE_MASK 0xffff /* in a record's first word, its size */
#define MESH_IMPL_PRINT_SLOT_SHIFT 16 /* there too, the slot that printed */
#define MESH_IMPL_PRINT_TOO_LONG 0x40000000 /* there too, set if the call did not fit */
#define MESH_IMPL_PRINT_READY 0x80000000u /* there too, released when the record is whole */

/** Why the C library traps. */
#define MESH_IMPL_STOP_ASSERTION 1 /* an assertion has failed */
#define MESH_IMPL_STOP_ABORT 2 /* a call of abort */
#define MESH_IMPL_STOP_EXIT 3 /* a call of exit; the detail is its status */
#define MESH_IMPL_STOP_FORMAT 4 /* a format that snprintf does not know; the detail is its byte */

/** The mailbox offset of a slot's table entry, of its extension, or of its control block.
 * Callers: any thread, with a slot below `MESH_PROG_SLOTS`. */
MESH_IMPL_FN uint32_t mesh_prog_entry(uint32_t slot) { return MESH_IMPL_TABLE_BASE + slot * MESH_IMPL_ENTRY_BYTES; }
MESH_IMPL_FN uint32_t mesh_prog_ext(uint32_t slot) { return MESH_IMPL_EXT_BASE + slot * MESH_IMPL_EXT_BYTES; }
MESH_IMPL_FN uint32_t mesh_prog_ctl(uint32_t slot) { return MESH_IMPL_CTL_BASE + slot * MESH_IMPL_CTL_BYTES; }

/** The mailbox offset of system `k`'s 64-bit round counter, or of its two slots.
 * Callers: any thread, with `k` below `MESH_MAX_SYSTEMS`. */
MESH_IMPL_FN uint32_t mesh_ex_counter(uint32_t k) { return MESH_EX_BASE + k * MESH_IMPL_EX_STRIDE; }
MESH_IMPL_FN uint32_t mesh_ex_slots(uint32_t k) { return mesh_ex_counter(k) + MESH_IMPL_EX_SLOTS; }

/** The value of `P_RUN_REQ` that follows `current` and asks for a start (`on`) or a stop.
 * Callers: any thread.
 * Example: 0 and true give 3; 3 and false give 4. */
MESH_IMPL_FN uint32_t mesh_run_req_next(uint32_t current, bool on) { return ((current >> 1) + 1) << 1 | on; }

#endif
