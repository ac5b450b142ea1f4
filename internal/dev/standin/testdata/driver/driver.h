/* A stand-in for libcuda.so.1. standin.go says what it is for, and lists its settings. */
#ifndef DRIVER_H
#define DRIVER_H

#include "sim_internal.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int CUresult;
typedef uint64_t CUdeviceptr;

enum {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    INVALID_PTX = 218,
    OPERATING_SYSTEM = 304,
    NOT_FOUND = 500,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    LAUNCH_OUT_OF_RESOURCES = 701,
    ASSERT = 710,
    HARDWARE_STACK_ERROR = 714,
    ILLEGAL_INSTRUCTION = 715,
    MISALIGNED_ADDRESS = 716,
    LAUNCH_FAILED = 719,
};

/* Device attributes. */
enum { SMS = 16, THREADS_PER_SM = 39, SHARED_PER_SM = 81, SHARED_PER_BLOCK = 97, BLOCKS_PER_SM = 106, ATTRIBUTES = 160 };

enum { PLAIN_SHARED = 48 << 10, MAX_SMS = 256, MAX_STREAMS = 256 };

typedef struct {
    int devices, registers, ordinary_registers, local, static_shared, abi, modules, stall, vanish, socket;
    int attributes[ATTRIBUTES];
    char failing[64], rejected[64], opened[200];
    int failure;
} settings;
extern settings set;

/* A module and its one kernel. */
typedef struct {
    void *library;
    int file; /* the library's */
    mesh_sim_kernel entry;
    int registers, dynamic_shared, carveout;
} module;

/* What the environment said at cuInit. */
extern bool lazy_loading, blocking_launches;
extern int connections;

extern size_t stack_limit;
extern bool memset_pending;
/* The error that every call gives once a kernel has failed. */
extern CUresult sticky;

/* The path of a file beside the library. */
const char *beside(const char *name, char path[static 4096]);

__attribute__((format(printf, 1, 2))) _Noreturn void violation(const char *format, ...);

CUresult admit(const char *symbol, bool needs_context);
bool late_needs_met(void);
bool any_running(void);
void watch_for_crashes(void);
size_t thread_stack_bytes(void);
void run_watched(mesh_sim_kernel entry, uint8_t *mailbox, uint32_t slot);
void finish_memsets(void);
int blocks_per_sm(const module *m, int threads, size_t shared);

/* Once a module has gone to the simulator, so do all calls on the context. */
enum { ARGS = 11 };
extern bool forwarding;
void start_simulator(void);
bool begin_forwarding(void);
CUresult forward(const char *symbol, const uint64_t args[ARGS]);

#define U(pointer) ((uintptr_t)(pointer))
#define FORWARD(...) \
    if (forwarding) return forward(__func__, (uint64_t[ARGS]){__VA_ARGS__})

#define TRY(call)                             \
    do {                                      \
        CUresult result = (call);             \
        if (result != SUCCESS) return result; \
    } while (0)

/* Each call begins with one of these. The last is for those that may wait for all kernels. */
#define ENTER() TRY(admit(__func__, false))
#define ENTER_CONTEXT() TRY(admit(__func__, true))
#define ENTER_ALONE() \
    ENTER_CONTEXT();  \
    if (any_running()) violation("%s would wait for a running kernel", __func__)

#endif
