/* Calls, and the requests that come back before each returns. */
#include "channel.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { RETURN, READ, READ_INDIRECT, WRITE, MAP, UNMAP, PROTECT, CALL_BACK, BLOCK_SIZE };
struct request { uint64_t what, a, b, c, d; };

/* cudaErrorNoDevice, for a program that the playground has not started, and for a fork of one. */
enum { NO_DEVICE = 100 };
/* It is process.StraySignal. */
enum { STRAY_SIGNAL = 16 };

static int channel = -1;
/* host is the process that has the channel. is_fork holds in a fork of that, until it begins to exit. */
static pid_t host;
static int is_fork;
/* It is recursive, since a callback can fault. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static __thread uint32_t thread;
__thread int __cuda_per_thread;
static __thread volatile sig_atomic_t exchanging;
static uint64_t threads, calls;
static int wants_ticks, ticking;

static struct { char bytes[1 << 16]; size_t start, end; } in, out;

/* These are raw system calls, since io.c replaces read and write. */
static size_t transfer(long number, const char *bytes, size_t count) {
    long moved;
    do moved = syscall(number, channel, bytes, count);
    while (moved < 0 && errno == EINTR);
    if (moved <= 0) _exit(EXIT_FAILURE);
    return moved;
}

static void put_now(const char *bytes, size_t count) {
    for (size_t done = 0; done < count;) done += transfer(SYS_write, bytes + done, count - done);
}

static void flush(void) {
    put_now(out.bytes, out.end);
    out.end = 0;
}

static void put(const void *bytes, size_t count) {
    if (count > sizeof out.bytes - out.end) flush();
    if (count > sizeof out.bytes) {
        put_now(bytes, count);
        return;
    }
    memcpy(out.bytes + out.end, bytes, count);
    out.end += count;
}

static void put_word(uint64_t word) { put(&word, sizeof word); }

/* With a null destination, the bytes are dropped. */
static void get(void *destination, size_t count) {
    for (size_t done = 0; done < count;) {
        if (in.start == in.end) {
            flush();
            in.start = 0;
            in.end = transfer(SYS_read, in.bytes, sizeof in.bytes);
        }
        size_t piece = count - done < in.end - in.start ? count - done : in.end - in.start;
        if (destination) memcpy((char *)destination + done, in.bytes + in.start, piece);
        in.start += piece;
        done += piece;
    }
}

static __thread uint64_t enclosed_at, enclosed_bytes;

void __cuda_enclose(uint64_t address, uint64_t bytes) {
    if (bytes <= MOST_ENCLOSED && !__cuda_is_guarded((void *)address)) enclosed_at = address, enclosed_bytes = bytes;
}

static void put_call(const char *name, const uint64_t args[ARGS], const uint64_t frames[FRAMES]) {
    if (!thread) thread = ++threads;
    struct call call = {.thread = thread, .per_thread = __cuda_per_thread, .block_sizes = {__cuda_block_size(args[0]), __cuda_block_size(args[1])}};
    if (enclosed_bytes && !__cuda_probe(enclosed_at, enclosed_bytes, 0)) call.enclosed_at = enclosed_at, call.enclosed_bytes = enclosed_bytes;
    enclosed_bytes = 0;
    strncpy(call.name, name, sizeof call.name - 1);
    memcpy(call.args, args, sizeof call.args);
    if (frames) memcpy(call.frames, frames, sizeof call.frames);
    put(&call, sizeof call);
    if (call.enclosed_bytes) put((void *)call.enclosed_at, call.enclosed_bytes);
}

/* The answer is 0 and the bytes, or one more than the first address that cannot be read. */
static void answer_read(uint64_t address, uint64_t bytes, int indirect) {
    uint64_t bad = indirect ? __cuda_probe(address, sizeof(uint64_t), 0) : 0;
    if (indirect && !bad) memcpy(&address, (void *)address, sizeof address);
    if (!bad) bad = __cuda_probe(address, bytes, 0);
    put_word(bad);
    if (!bad) put((void *)address, bytes);
}

static void call_back(const struct request *r) {
    exchanging = 0;
    ((void (*)(uint64_t, uint64_t, uint64_t))r->a)(r->b, r->c, r->d);
    fflush(stdout);
    exchanging = 1;
    put_call("returned", WORDS(0), NULL);
}

/* Work runs only during a call. This makes one for a host that waits in some other way, such as by spinning on mapped memory. */
static void *tick(void *unused) {
    for (uint64_t seen = 0;;) {
        nanosleep(&(struct timespec){.tv_nsec = 10 * 1000 * 1000}, NULL);
        pthread_mutex_lock(&lock);
        if (wants_ticks && calls == seen) __cuda_exchange("tick", WORDS(0), NULL);
        seen = calls;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static int serve(const uint64_t frames[FRAMES]) {
    uint64_t bad = 0;
    for (struct request r;;) {
        get(&r, sizeof r);
        switch (r.what) {
        case READ:
        case READ_INDIRECT:
            answer_read(r.a, r.b, r.what == READ_INDIRECT);
            break;
        case WRITE:
            if (!bad) bad = __cuda_probe(r.a, r.b, 1);
            get(bad ? NULL : (void *)r.a, r.b);
            break;
        case MAP:
            put_word(__cuda_map(r.a, r.b));
            break;
        case BLOCK_SIZE:
            put_word(__cuda_block_size(r.a));
            break;
        case UNMAP:
            __cuda_unmap(r.a, r.b, r.c);
            break;
        case PROTECT:
            mprotect((void *)r.a, r.b, r.c);
            break;
        case CALL_BACK:
            call_back(&r);
            break;
        default:
            if (bad) __cuda_exchange("unwritable", WORDS(bad - 1), frames);
            wants_ticks = r.b;
            if (r.c && !ticking) ticking = !pthread_create(&(pthread_t){0}, NULL, tick, NULL);
            return r.a;
        }
    }
}

int __cuda_exchange(const char *name, const uint64_t args[ARGS], const uint64_t frames[FRAMES]) {
    /* A fork's work cannot be checked, so the run must not go on as if it had been. */
    if (is_fork && (!strncmp(name, "cuda", 4) || !strcmp(name, "lacks"))) {
        kill(host, STRAY_SIGNAL);
        _exit(EXIT_FAILURE);
    }
    if (channel < 0) return NO_DEVICE;
    int saved = errno;
    exchanging = 1;
    pthread_mutex_lock(&lock);
    calls++;
    put_call(name, args, frames);
    int result = serve(frames);
    pthread_mutex_unlock(&lock);
    exchanging = 0;
    errno = saved;
    return result;
}

int __cuda_can_call(void) { return channel >= 0 && !exchanging; }

static int note_bias(struct dl_phdr_info *executable, size_t size, void *bias) {
    *(uint64_t *)bias = executable->dlpi_addr;
    return 1;
}

/* The destructors that a fork has inherited may call CUDA, and do no work. */
static void fork_exiting(void) { is_fork = 0; }

static void disconnect(void) {
    channel = -1;
    is_fork = 1;
    atexit(fork_exiting);
}

static void exiting(int status, void *unused) { __cuda_call("exit", WORDS(status)); }

/* cuda_runtime_api.h defines it if CUDA_API_PER_THREAD_DEFAULT_STREAM is. */
extern int __cuda_per_thread_default __attribute__((weak));

/* It comes before the program's own constructors, which register its kernels. */
__attribute__((constructor(101))) static void connect_to_playground(void) {
    const char *variable = "PLAYGROUND_CUDA_CHANNEL", *descriptor = getenv(variable);
    if (!descriptor) return;
    channel = atoi(descriptor);
    host = getpid();
    unsetenv(variable);
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    /* As on a terminal: a crash loses no line, and a prompt is shown before its answer is read. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    setvbuf(stdin, NULL, _IOLBF, 0);
    __cuda_guard_memory();
    pthread_atfork(NULL, NULL, disconnect);
    on_exit(exiting, NULL);
    uint64_t bias = 0;
    dl_iterate_phdr(note_bias, &bias);
    __cuda_exchange("start", WORDS(bias, getpagesize(), &__cuda_per_thread_default != NULL), NULL);
    if (__cuda_start_shared) __cuda_start_shared();
}

int __cuda_call_traced(const char *name, const uint64_t args[ARGS], const uint64_t frames[FRAMES]) {
    /* The host's lines come before those of the kernels that this call runs. */
    fflush(stdout);
    return __cuda_exchange(name, args, frames);
}

int __cuda_call(const char *name, const uint64_t args[ARGS]) {
    uint64_t frames[FRAMES];
    __cuda_trace(frames);
    return __cuda_call_traced(name, args, frames);
}
