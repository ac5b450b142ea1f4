/* Loads programs and launches them as the host asks. */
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

static _Noreturn void lack_threads(uint32_t kernel) { stop((stop_record){.reason = STOP_THREADS, .kernel = kernel}); }

static void *share(void *at, size_t offset, size_t bytes) {
    void *memory = mmap(at, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | (at ? MAP_FIXED : 0), SHARED_FD, (off_t)offset);
    if (memory != MAP_FAILED) return memory;
    perror("mapping the shared memory");
    _exit(1);
}

/* The host has gone if its commands end. */
static void receive(void *into, size_t bytes) {
    if (fread(into, 1, bytes, stdin) != bytes) _exit(0);
}

static void answer(const void *address) {
    control->answer.address = (uintptr_t)address;
    STORE(&control->answer.count, control->answer.count + 1, RELEASE);
    mesh_impl_sim_ring_bell();
}

/* Its file stays open, since the loader knows a library by its name. */
typedef struct {
    int file;
    void *handle;
} library;

static void unload(library *loaded) {
    if (loaded->handle) dlclose(loaded->handle);
    close(loaded->file);
    free(loaded);
}

static library *refuse(library *loaded, const char *why) {
    snprintf(control->answer.text, sizeof control->answer.text, "%s", why);
    unload(loaded);
    return NULL;
}

static library *load(size_t bytes) {
    library *loaded = malloc(sizeof *loaded);
    void *code = malloc(bytes);
    if (!loaded || !code) _exit(1);
    receive(code, bytes);
    *loaded = (library){.file = memfd_create("program", MFD_CLOEXEC)};
    bool written = write(loaded->file, code, bytes) == (ssize_t)bytes;
    free(code);
    if (!written) return refuse(loaded, "there is no room for its file");

    char name[64];
    snprintf(name, sizeof name, "/proc/self/fd/%d", loaded->file);
    struct link_map *map;
    loaded->handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!loaded->handle || dlinfo(loaded->handle, RTLD_DI_LINKMAP, &map) != 0) return refuse(loaded, dlerror());
    const uint32_t *abi = dlsym(loaded->handle, "MESH_RT_ABI");
    control->answer.entry = (uintptr_t)dlsym(loaded->handle, "mesh_main");
    control->answer.base = map->l_addr;
    return control->answer.entry && abi && *abi == MESH_RT_ABI ? loaded : refuse(loaded, "it has no MESH_PROGRAM");
}

static uint8_t *map_scratch(size_t offset, size_t bytes) {
    uint8_t *scratch = mesh_impl_sim_map(bytes);
    size_t slack = (uintptr_t)scratch % (size_t)sysconf(_SC_PAGESIZE);
    if (scratch) share(scratch - slack, offset, slack + bytes);
    return scratch;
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
    ((mesh_sim_kernel)(uintptr_t)kernel->entry)(mb, slot);
    STORE(&control->threads[self.index].id, 0, RELEASE);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static void *launch(void *argument) {
    uint32_t index = (uint32_t)(uintptr_t)argument;
    kernel_record *kernel = &control->kernels[index];
    mesh_sim_launch *threads = mesh_sim_start(run_kernel, mailboxes[index / control->programs], index % control->programs,
                                              kernel->nodes, kernel->warps, kernel->shared_bytes - MESH_RT_SHARED_BYTES);
    if (!threads) lack_threads(index);
    mesh_sim_join(threads);
    STORE(&kernel->running, 0, RELEASE);
    mesh_impl_sim_ring_bell();
    return NULL;
}

static void obey(command c) {
    pthread_t launcher;
    switch (c.action) {
    case DO_LAUNCH:
        if (pthread_create(&launcher, NULL, launch, (void *)(uintptr_t)c.kernel) != 0) lack_threads(c.kernel);
        pthread_detach(launcher);
        break;
    case DO_LOAD: answer(load(c.bytes)); break;
    case DO_UNLOAD: unload((library *)(uintptr_t)c.address); break;
    case DO_MAP: answer(map_scratch(c.address, c.bytes)); break;
    case DO_UNMAP: mesh_impl_sim_unmap((uint8_t *)(uintptr_t)c.address, c.bytes); break;
    }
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
    STORE(&control->ready, 1, RELEASE);

    for (;;) {
        command next;
        receive(&next, sizeof next);
        obey(next);
    }
}
