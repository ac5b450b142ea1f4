/* Tells the host where a thread is: when it fails, and when the host asks with SIGUSR1. */
#include "runner.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

typedef struct {
    uintptr_t pc, sp, frame, leaf;
} registers;

static bool on_stack(uintptr_t address, uintptr_t sp) { return address % 8 == 0 && address >= sp && address + 16 <= self.stack_top; }

static bool overflowed(uintptr_t sp) { return self.stack_top - sp > control->stack_bytes; }

static registers registers_of(const ucontext_t *context) {
    const mcontext_t *m = &context->uc_mcontext;
#ifdef __x86_64__
    registers r = {(uintptr_t)m->gregs[REG_RIP], (uintptr_t)m->gregs[REG_RSP], (uintptr_t)m->gregs[REG_RBP], 0};
    if (!overflowed(r.sp)) r.leaf = *(uintptr_t *)r.sp;
#else
    registers r = {m->pc, m->sp, m->regs[29], m->regs[30]};
#endif
    /* Our own functions all have frames. */
    extern char __executable_start[], etext[];
    if (r.pc >= (uintptr_t)__executable_start && r.pc < (uintptr_t)etext) r.leaf = 0;
    return r;
}

static void trace(registers r) {
    thread_record *record = &control->threads[self.index];
    uint32_t depth = 0;
    /* The C library, in which a thread waits, keeps no frame pointer. */
    if (mesh_impl_lane.doing != SIM_WORKING) r = (registers){.sp = r.sp, .frame = (uintptr_t)mesh_impl_lane.frame};
    for (uintptr_t frame = r.frame, floor = r.sp; depth < FRAMES && on_stack(frame, floor); frame = *(uintptr_t *)frame) {
        record->returns[depth++] = ((uintptr_t *)frame)[1];
        floor = frame + 16;
    }
    record->doing = mesh_impl_lane.doing;
    record->depth = depth;
    record->pc = r.pc;
    record->leaf = r.leaf;
}

void stop(stop_record record) {
    static bool claimed;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    if (self.mailbox) {
        record.kernel = self.kernel;
        record.thread = self.index;
        STORE(&control->threads[self.index].survey, UINT32_MAX, RELEASE);
    } else if (record.reason != STOP_THREADS) {
        record.kernel = UINT32_MAX;
    }
    if (!__atomic_exchange_n(&claimed, true, __ATOMIC_RELAXED)) {
        uint32_t reason = record.reason;
        record.reason = 0;
        control->stop = record;
        STORE(&control->stop.reason, reason, RELEASE);
        mesh_impl_sim_ring_bell();
    }
    for (;;) pause();
}

static _Noreturn __attribute__((noinline)) void stop_here(uint32_t reason, uint32_t detail) {
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    if (self.mailbox) trace((registers){.sp = frame, .frame = frame});
    stop((stop_record){.reason = reason, .detail = detail});
}

static void on_runtime_failure(sim_failure failure, uint32_t detail) { stop_here(failure, detail); }

/* A program's library finds these before the C library's. */
void exit(int status) { stop_here(STOP_EXIT, (uint32_t)status); }
void abort(void) { stop_here(SIM_TRAP, 0); }
void __stack_chk_fail(void) { stop_here(STOP_SMASHED, 0); }

/* Notes an allocation whose guard pages hold the address. */
static void consider(stop_record *record, uint32_t what, uintptr_t base, size_t bytes) {
    int64_t offset = (int64_t)(record->detail - base), reach = GUARD_BYTES;
    if (bytes == 0 || offset < -reach || offset >= (int64_t)bytes + reach) return;
    record->near = what;
    record->offset = offset;
    record->bytes = (int64_t)bytes;
}

static void locate(stop_record *record, uintptr_t sp) {
    const kernel_record *kernel = &control->kernels[self.kernel];
    consider(record, NEAR_MAILBOX, (uintptr_t)self.mailbox, MESH_MAILBOX_BYTES);
    consider(record, NEAR_SCRATCH, kernel->scratch, kernel->scratch_bytes);
    for (const sim_array *a = mesh_impl_lane.node->arrays; a; a = LOAD(&a->next, ACQUIRE)) {
        if (a->key) consider(record, NEAR_ARRAY, (uintptr_t)a->base, a->bytes);
        else consider(record, NEAR_SHARED, (uintptr_t)a->base, a->bytes);
    }
    if (record->detail >= sp - 4096 && record->detail < self.stack_top) record->near = NEAR_STACK;
}

static void on_crash(int signal, siginfo_t *info, void *context) {
    stop_record record = {.reason = STOP_SIGNAL, .signal = signal, .code = info->si_code, .detail = (uintptr_t)info->si_addr};
    if (self.mailbox) {
        registers r = registers_of(context);
        trace(r);
        locate(&record, r.sp);
    }
    stop(record);
}

static void on_survey(int signal, siginfo_t *info, void *context) {
    (void)signal;
    (void)info;
    uint32_t survey = LOAD(&control->survey, ACQUIRE);
    if (!self.mailbox || survey % 2 == 0) return;
    int error = errno;
    trace(registers_of(context));
    STORE(&control->threads[self.index].survey, survey, RELEASE);
    /* Out of the way of the threads that have yet to answer. */
    while (LOAD(&control->survey, ACQUIRE) == survey) mesh_impl_sim_sleep_on(&control->survey, survey, FOREVER, true);
    errno = error;
}

static void handle(int signal, void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(signal, &action, NULL);
}

void watch_for_failures(void) {
    const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < sizeof crashes / sizeof crashes[0]; i++) handle(crashes[i], on_crash);
    handle(SIGUSR1, on_survey);
    mesh_impl_settings.stop = on_runtime_failure;
}
