/* Streams and launches. A launch starts only after further calls, and only when all its blocks find room. */
#include "driver.h"

enum { QUERIES_TO_START = 3, REGISTER_FILES = 4, FILE_REGISTERS = 16384, RESERVED_SHARED = 1024 };

typedef struct {
    int registers[REGISTER_FILES], threads, shared, blocks;
    /* The kernels on a multiprocessor must agree on how its memory is divided. */
    int division;
} multiprocessor;

typedef enum { IDLE, QUEUED, RUNNING } stage;

typedef struct {
    bool non_blocking;
    stage stage;
    int queries;
    module *function;
    uint32_t blocks, threads, shared, slot;
    uint8_t *mailbox;
    /* Where each block is. */
    int sm[MESH_PROG_MAX_NODES];
} stream;

static stream streams[MAX_STREAMS];
static int stream_count;

static stage stage_of(const stream *s) { return LOAD(&s->stage, ACQUIRE); }

bool any_running(void) {
    for (int i = 0; i < stream_count; i++) {
        if (stage_of(&streams[i]) != IDLE) return true;
    }
    return false;
}

static int emptiest_file(const multiprocessor *sm) {
    int best = 0;
    for (int i = 1; i < REGISTER_FILES; i++) best = sm->registers[i] < sm->registers[best] ? i : best;
    return best;
}

/* Adds a block, and reports whether the multiprocessor still holds all that it has. */
static bool add_block(multiprocessor *sm, const module *m, int threads, size_t shared) {
    int division = m->carveout >= 0 ? m->carveout : -1 - (int)(shared >> 13);
    bool fits = sm->blocks == 0 || sm->division == division;
    sm->division = division;
    for (int warp = 0; warp < threads / 32; warp++) {
        fits &= (sm->registers[emptiest_file(sm)] += (m->registers + 7) / 8 * 8 * 32) <= FILE_REGISTERS;
    }
    fits &= (sm->threads += threads) <= set.attributes[THREADS_PER_SM];
    fits &= (sm->shared += (int)shared + set.static_shared + RESERVED_SHARED) <= set.attributes[SHARED_PER_SM];
    return ++sm->blocks <= set.attributes[BLOCKS_PER_SM] && fits;
}

int blocks_per_sm(const module *m, int threads, size_t shared) {
    multiprocessor sm = {0};
    while (add_block(&sm, m, threads, shared)) continue;
    return sm.blocks - 1;
}

/* Like a GPU, it spreads blocks evenly, which leaves the least room for a large one. */
static bool place(stream *s) {
    multiprocessor sms[MAX_SMS] = {0};
    for (stream *other = streams; other < streams + stream_count; other++) {
        for (uint32_t b = 0; stage_of(other) == RUNNING && b < other->blocks; b++) {
            add_block(&sms[other->sm[b]], other->function, (int)other->threads, other->shared);
        }
    }
    for (uint32_t b = 0; b < s->blocks; b++) {
        int best = -1;
        for (int i = 0; i < set.attributes[SMS]; i++) {
            multiprocessor trial = sms[i];
            if (add_block(&trial, s->function, (int)s->threads, s->shared) && (best < 0 || sms[i].blocks < sms[best].blocks)) best = i;
        }
        if (best < 0) return false;
        add_block(&sms[s->sm[b] = best], s->function, (int)s->threads, s->shared);
    }
    return true;
}

/* The runtime hands a kernel two arguments, of which the first here is its stream. */
static void run_thread(uint8_t *argument, uint32_t slot) {
    stream *s = (stream *)argument;
    mesh_impl_self.smid = (uint32_t)s->sm[mesh_rt_ctaid()];
    run_watched(s->function->entry, s->mailbox, slot);
}

static void *run_launch(void *argument) {
    stream *s = argument;
    mesh_sim_launch *threads = mesh_sim_start(run_thread, argument, s->slot, s->blocks, s->threads / 32, s->shared - MESH_RT_SHARED_BYTES);
    if (!threads) violation("this machine cannot start %u more threads", s->blocks * s->threads);
    mesh_sim_join(threads);
    STORE(&s->stage, IDLE, RELEASE);
    return NULL;
}

CUresult cuStreamCreate(stream **created, unsigned flags) {
    ENTER_CONTEXT();
    FORWARD(U(created), flags);
    if (!late_needs_met()) return OPERATING_SYSTEM;
    if (stream_count == MAX_STREAMS) return OUT_OF_MEMORY;
    *created = &streams[stream_count++];
    (*created)->non_blocking = flags & 1;
    return SUCCESS;
}

CUresult cuStreamDestroy_v2(stream *s) {
    ENTER_CONTEXT();
    return s ? SUCCESS : INVALID_VALUE;
}

CUresult cuStreamQuery(stream *s) {
    ENTER_CONTEXT();
    FORWARD(U(s));
    if (set.vanish) STORE(&s->stage, IDLE, RELEASE);
    if (stage_of(s) == QUEUED && ++s->queries >= QUERIES_TO_START && !set.stall && place(s)) {
        pthread_t launcher;
        STORE(&s->stage, RUNNING, RELEASE);
        if (pthread_create(&launcher, NULL, run_launch, s) != 0) violation("this machine cannot start a thread");
        pthread_detach(launcher);
    }
    return stage_of(s) == IDLE ? SUCCESS : NOT_READY;
}

/* Says why a launch would wait for a kernel that is running, or the host for the launch. */
static const char *hindrance(const stream *s) {
    if (blocking_launches) return "CUDA_LAUNCH_BLOCKING is set";
    if (!s || !s->non_blocking) return "its stream is not a non-blocking one";
    if (stage_of(s) != IDLE) return "its stream has a kernel already";
    if (any_running() && lazy_loading) return "it loads its kernel lazily";
    if (any_running() && (size_t)set.local > stack_limit) return "it has to grow the stacks";
    for (long i = (s - streams) % connections; i < stream_count; i += connections) {
        if (stage_of(&streams[i]) != IDLE) return "its stream shares a connection with a busy one";
    }
    return NULL;
}

/* A copy in a stream takes place only when that is waited for. */
static struct {
    stream *in;
    void *to;
    const void *from;
    size_t bytes;
} queued_copy;

static CUresult queue_copy(void *to, const void *from, size_t bytes, stream *s) {
    if (hindrance(s)) violation("a copy would wait for a running kernel: %s", hindrance(s));
    if (queued_copy.in) violation("a copy follows one that nothing has waited for");
    queued_copy.in = s;
    queued_copy.to = to;
    queued_copy.from = from;
    queued_copy.bytes = bytes;
    return SUCCESS;
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, stream *s) {
    ENTER_CONTEXT();
    return queue_copy((void *)to, from, bytes, s);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, stream *s) {
    ENTER_CONTEXT();
    return queue_copy(to, (const void *)from, bytes, s);
}

/* Only a copy's stream and the default one, which has the memsets, are ever waited for. */
CUresult cuStreamSynchronize(stream *s) {
    if (s && s == queued_copy.in) {
        ENTER_CONTEXT();
        memcpy(queued_copy.to, queued_copy.from, queued_copy.bytes);
        queued_copy.in = NULL;
        return SUCCESS;
    }
    ENTER_ALONE();
    FORWARD(U(s));
    if (s) return INVALID_VALUE;
    finish_memsets();
    return SUCCESS;
}

CUresult cuLaunchKernel(module *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                        unsigned block_z, unsigned shared, stream *s, void **params, void **extra) {
    ENTER_CONTEXT();
    FORWARD(U(function), grid_x, grid_y, grid_z, block_x, block_y, block_z, shared, U(s), U(params), U(extra));
    if (grid_x == 0 || grid_x > MESH_PROG_MAX_NODES || block_x == 0 || block_x > 1024 || block_x % 32 != 0) return INVALID_VALUE;
    if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1 || !params || extra) return INVALID_VALUE;
    if (shared < MESH_RT_SHARED_BYTES || shared > (unsigned)function->dynamic_shared) return INVALID_VALUE;
    if (blocks_per_sm(function, (int)block_x, shared) == 0) return LAUNCH_OUT_OF_RESOURCES;
    if (hindrance(s)) violation("cuLaunchKernel would wait for a running kernel: %s", hindrance(s));
    if (memset_pending) violation("cuLaunchKernel may overtake a memset that nothing has waited for");
    if ((size_t)set.local > stack_limit) stack_limit = (size_t)set.local;
    if (!any_running()) mesh_impl_settings.stack_bytes = thread_stack_bytes();
    *s = (stream){.non_blocking = true, .stage = QUEUED, .function = function, .blocks = grid_x, .threads = block_x, .shared = shared,
                  .mailbox = *(uint8_t **)params[0], .slot = *(uint32_t *)params[1]};
    return SUCCESS;
}

/* Only the simulator takes these. */
CUresult cuLaunchCooperativeKernel(module *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared, stream *s, void **params) {
    ENTER_CONTEXT();
    FORWARD(U(function), grid_x, grid_y, grid_z, block_x, block_y, block_z, shared, U(s), U(params));
    return INVALID_VALUE;
}
