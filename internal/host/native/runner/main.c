/* Loads the programs and launches them when the host asks. */
#include "runner.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

control_block *control;
_Thread_local runner_thread self;

static uint8_t *mailboxes[MESH_MAX_SYSTEMS];
static mesh_sim_kernel entries[MESH_MAX_SYSTEMS * MESH_PROG_SLOTS];

static _Noreturn void refuse(uint32_t reason, uint32_t kernel, const char *text) {
    stop_record record = {.reason = reason, .kernel = kernel};
    snprintf(record.text, sizeof record.text, "%s", text);
    stop(record);
}

static void *share(void *at, size_t offset, size_t bytes) {
    void *memory = mmap(at, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | (at ? MAP_FIXED : 0), SHARED_FD, (off_t)offset);
    if (memory != MAP_FAILED) return memory;
    perror("mapping the shared memory");
    _exit(1);
}

/* Each kernel has a file of its own, and so its own globals. */
static void load(uint32_t index) {
    char name[64];
    snprintf(name, sizeof name, "/proc/self/fd/%u", FIRST_LIBRARY_FD + index);
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    struct link_map *map;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) refuse(STOP_LOAD, index, dlerror());
    const uint32_t *abi = dlsym(library, "MESH_RT_ABI");
    entries[index] = (mesh_sim_kernel)dlsym(library, "mesh_main");
    if (!entries[index] || !abi || *abi != MESH_RT_ABI) refuse(STOP_LOAD, index, "it has no MESH_PROGRAM");

    kernel_record *kernel = &control->kernels[index];
    kernel->library = map->l_addr;
    if (kernel->scratch_bytes == 0) return;
    kernel->scratch = (uintptr_t)mesh_impl_sim_map(kernel->scratch_bytes);
    if (!kernel->scratch) refuse(STOP_MEMORY, index, "");
    size_t slack = kernel->scratch % (size_t)sysconf(_SC_PAGESIZE);
    share((void *)(uintptr_t)(kernel->scratch - slack), kernel->scratch_offset, slack + kernel->scratch_bytes);
}

static void run_kernel(uint8_t *mb, uint32_t slot) {
    uint32_t system = 0;
    while (mailboxes[system] != mb) system++;
    uint32_t index = system * control->programs + slot;
    const kernel_record *kernel = &control->kernels[index];
    self = (runner_thread){index, kernel->first_thread + mesh_rt_ctaid() * mesh_rt_ntid() + mesh_rt_tid(), mb,
                           (uintptr_t)__builtin_frame_address(0)};
    mesh_impl_self.smid = kernel->first_sm + mesh_rt_ctaid();

    /* At the stack's top, where it is still free after an overflow. */
    char signal_stack[SIGNAL_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    STORE(&control->threads[self.index].id, (uint32_t)syscall(SYS_gettid), RELEASE);
    entries[index](mb, slot);
    STORE(&control->threads[self.index].id, 0, RELEASE);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static void *launch(void *argument) {
    uint32_t index = (uint32_t)(uintptr_t)argument;
    kernel_record *kernel = &control->kernels[index];
    mesh_sim_launch *threads = mesh_sim_start(run_kernel, mailboxes[index / control->programs], index % control->programs,
                                              kernel->nodes, kernel->warps, kernel->shared_bytes - MESH_RT_SHARED_BYTES);
    if (!threads) refuse(STOP_THREADS, index, "");
    mesh_sim_join(threads);
    STORE(&kernel->running, 0, RELEASE);
    mesh_impl_sim_ring_bell();
    return NULL;
}

/* The arguments are the number of systems, and the bytes of the control. */
int main(int argc, char **argv) {
    /* These reach the whole process group, and the host still wants to ask where the threads are. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    prctl(PR_SET_NAME, argv[0]);

    uint32_t systems = (uint32_t)atoi(argv[argc - 2]);
    size_t offset = (size_t)systems * MESH_MAILBOX_BYTES, bytes = (size_t)atoll(argv[argc - 1]);
    control = share(mesh_impl_sim_map(bytes), offset, bytes);
    mesh_impl_settings.bell = &control->bell;
    mesh_impl_settings.epoch = control->epoch;
    mesh_impl_settings.stack_bytes = control->stack_bytes + SIGNAL_STACK_BYTES;
    watch_for_failures();
    for (uint32_t k = 0; k < systems; k++) {
        mailboxes[k] = share(mesh_impl_sim_map(MESH_MAILBOX_BYTES), (size_t)k * MESH_MAILBOX_BYTES, MESH_MAILBOX_BYTES);
    }
    for (uint32_t index = 0; index < systems * control->programs; index++) load(index);
    STORE(&control->ready, 1, RELEASE);
    mesh_impl_sim_ring_bell();

    for (uint32_t index; read(STDIN_FILENO, &index, sizeof index) == sizeof index;) {
        pthread_t launcher;
        if (pthread_create(&launcher, NULL, launch, (void *)(uintptr_t)index) != 0) refuse(STOP_THREADS, index, "");
        pthread_detach(launcher);
    }
    _exit(0);
}
