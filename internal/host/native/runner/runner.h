/* The process in which a mesh's threads run. Its file descriptors are:
 *
 *   0     commands; at their end it exits
 *   3     memory shared with the host: a mailbox for each system, a control, and each kernel's scratch memory
 *   4     this executable
 *
 * control.go has the same structures. */
#ifndef RUNNER_H
#define RUNNER_H

#include "sim_internal.h"

enum { SHARED_FD = 3 };
enum { FRAMES = 8, SIGNAL_STACK_BYTES = 64 << 10 };

/* Why the run cannot go on. The first three are the runtime's sim_failure. */
enum { STOP_SIGNAL = SIM_DIVERGENCE + 1, STOP_EXIT, STOP_SMASHED, STOP_THREADS };

/* What a bad address is near. */
enum { NEAR_NOTHING, NEAR_STACK, NEAR_MAILBOX, NEAR_SCRATCH, NEAR_SHARED, NEAR_ARRAY };

typedef struct {
    uint32_t nodes, warps, shared_bytes, first_thread, first_sm;
    uint32_t running;
    uint64_t scratch_bytes;
    uint64_t scratch, entry; /* addresses in this process */
} kernel_record;

enum {
    DO_LAUNCH, /* a kernel */
    DO_LOAD,   /* a library of so many bytes, which follow; it is answered */
    DO_UNLOAD, /* the library whose address an answer gave */
    DO_MAP,    /* so many bytes of the shared memory, from the offset in address; it is answered */
    DO_UNMAP,  /* so many bytes at the address that an answer gave */
};

typedef struct {
    uint32_t action, kernel;
    uint64_t address, bytes;
} command;

typedef struct {
    uint64_t count;       /* of all answers; released last */
    uint64_t address;     /* 0 after a failure */
    uint64_t base, entry; /* a library's */
    char text[256];       /* why a library cannot be loaded */
} answer_record;

typedef struct {
    uint32_t id;     /* the system's, while the thread is in its kernel */
    uint32_t survey; /* the last that it has answered */
    uint32_t doing, depth;
    uint64_t pc, leaf;         /* where it was interrupted, and where a function without a frame would return to */
    uint64_t returns[FRAMES]; /* innermost first */
} thread_record;

typedef struct {
    uint32_t reason; /* released last */
    uint32_t kernel, thread, near;
    int32_t signal, code;
    uint64_t detail; /* a fault word, an exit status or an address */
    int64_t offset, bytes;
} stop_record;

typedef struct {
    uint32_t bell, ready;
    uint32_t survey; /* odd while threads are to answer and wait */
    uint32_t programs;
    uint64_t stack_bytes, epoch;
    stop_record stop;
    answer_record answer;
    kernel_record kernels[MESH_MAX_SYSTEMS * MESH_PROG_SLOTS];
    thread_record threads[];
} control_block;

extern control_block *control;

/* The calling thread, if it is a kernel's. */
typedef struct {
    uint32_t kernel, index;
    uint8_t *mailbox;
    uintptr_t stack_top;
} runner_thread;
extern _Thread_local runner_thread self;

void watch_for_failures(void);

/* Reports the first failure, and holds the caller for good. */
_Noreturn void stop(stop_record record);

#endif
