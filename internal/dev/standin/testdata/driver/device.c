/* Settings, devices, the context and errors. */
#include "driver.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A small GPU with the multiprocessors of an sm_90. */
settings set = {
    .devices = 1,
    .registers = 128,
    .ordinary_registers = 32,
    .attributes = {[SMS] = 8, [19] = 1, [THREADS_PER_SM] = 2048, [75] = 9, [SHARED_PER_SM] = 228 << 10,
                   [SHARED_PER_BLOCK] = 227 << 10, [BLOCKS_PER_SM] = 32},
};

bool lazy_loading, blocking_launches;
int connections;
size_t stack_limit = 1024;
CUresult sticky;

enum { MAX_DEVICES = 16 };
static int visible[MAX_DEVICES], visible_count;
static bool initialised;
static char the_context;
static _Thread_local void *current;

static const char *own_path(void) {
    Dl_info info;
    dladdr(&set, &info);
    return info.dli_fname;
}

const char *beside(const char *name, char path[static 4096]) {
    const char *own = own_path();
    snprintf(path, 4096, "%.*s/%s", (int)(strrchr(own, '/') - own), own, name);
    return path;
}

void violation(const char *format, ...) {
    char text[256], path[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fprintf(stderr, "the stand-in for the driver saw a violation: %s\n", text);
    int log = open(beside("violations", path), O_WRONLY | O_APPEND);
    if (log < 0 || dprintf(log, "%s\n", text) < 0) {
        if (read(open(beside("violated", path), O_RDONLY), text, 1) != 1) perror(path);
    }
    _exit(70);
}

static bool apply(const char *line) {
    int which, value;
    if (sscanf(line, "attribute %d %d", &which, &value) == 2 && which >= 0 && which < ATTRIBUTES) {
        set.attributes[which] = value;
        return set.attributes[SMS] <= MAX_SMS;
    }
    return (sscanf(line, "devices %d", &set.devices) == 1 && set.devices <= MAX_DEVICES) ||
           sscanf(line, "registers %d", &set.registers) == 1 || sscanf(line, "local %d", &set.local) == 1 ||
           sscanf(line, "ordinary %d", &set.ordinary_registers) == 1 ||
           sscanf(line, "static %d", &set.static_shared) == 1 || sscanf(line, "abi %d", &set.abi) == 1 ||
           sscanf(line, "modules %d", &set.modules) == 1 ||
           sscanf(line, "stall %d", &set.stall) == 1 || sscanf(line, "vanish %d", &set.vanish) == 1 ||
           sscanf(line, "open %199[^\n]", set.opened) == 1 || sscanf(line, "socket %d", &set.socket) == 1 ||
           sscanf(line, "reject %63[^\n]", set.rejected) == 1 || sscanf(line, "fail %63s %d", set.failing, &set.failure) == 2;
}

static void read_settings(void) {
    char path[4096], line[256];
    FILE *file = fopen(beside("settings", path), "re");
    if (!file) violation("%s cannot be read", path);
    while (fgets(line, sizeof line, file)) {
        if (line[0] != '\n' && !apply(line)) violation("there is no setting %s", line);
    }
    fclose(file);
}

static const char *variable(const char *name, const char *otherwise) { return getenv(name) ? getenv(name) : otherwise; }

static void read_environment(void) {
    lazy_loading = strcmp(variable("CUDA_MODULE_LOADING", "LAZY"), "EAGER") != 0;
    blocking_launches = atoi(variable("CUDA_LAUNCH_BLOCKING", "0")) != 0;
    connections = atoi(variable("CUDA_DEVICE_MAX_CONNECTIONS", "8"));
    if (connections > 32) connections = 32;
    /* The list ends at the first entry that is no device. */
    const char *list = variable("CUDA_VISIBLE_DEVICES", "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15");
    for (char *end; visible_count < MAX_DEVICES; list = end + (*end == ',')) {
        long index = strtol(list, &end, 10);
        if (end == list || index < 0 || index >= set.devices) break;
        visible[visible_count++] = (int)index;
    }
}

static bool usable(int descriptor) { return descriptor >= 0 && close(descriptor) == 0; }

/* What the real driver is known to ask of the system when it starts. */
static bool system_allows(void) {
    char name[64];
    snprintf(name, sizeof name, "/proc/self/task/%ld/comm", syscall(SYS_gettid));
    return usable(open(name, O_WRONLY | O_TRUNC)) && usable(open("/proc/self/maps", O_RDONLY)) &&
           usable(open("/proc/devices", O_RDONLY)) && usable(open("/sys/devices/system/cpu/online", O_RDONLY)) &&
           usable(socket(AF_UNIX, SOCK_SEQPACKET, 0));
}

/* What the settings make it ask of the system once it has started. */
bool late_needs_met(void) {
    bool opens = !set.opened[0] || usable(open(set.opened, O_RDONLY));
    return (!set.socket || usable(socket(AF_UNIX, SOCK_SEQPACKET, 0))) && opens;
}

static CUresult logged(const char *symbol, CUresult failure) {
    if (strcmp(variable("CUDA_LOG_FILE", ""), "stderr") == 0) fprintf(stderr, "[stand-in][E] Returning %d from %s\n", failure, symbol);
    return failure;
}

CUresult admit(const char *symbol, bool needs_context) {
    if (!initialised) return NOT_INITIALIZED;
    if (strcmp(symbol, set.failing) == 0) return logged(symbol, set.failure);
    if (!needs_context) return SUCCESS;
    return current ? LOAD(&sticky, ACQUIRE) : INVALID_CONTEXT;
}

CUresult cuInit(unsigned flags) {
    if (!initialised) {
        read_settings();
        read_environment();
        initialised = true;
    }
    ENTER();
    if (flags != 0) return INVALID_VALUE;
    if (!system_allows()) return OPERATING_SYSTEM;
    return visible_count > 0 ? SUCCESS : NO_DEVICE;
}

CUresult cuDeviceGetCount(int *count) {
    ENTER();
    *count = visible_count;
    return SUCCESS;
}

static CUresult check_device(int device) { return device >= 0 && device < visible_count ? SUCCESS : INVALID_DEVICE; }

CUresult cuDeviceGet(int *device, int ordinal) {
    ENTER();
    *device = ordinal;
    return check_device(ordinal);
}

CUresult cuDeviceGetName(char *name, int length, int device) {
    ENTER();
    TRY(check_device(device));
    snprintf(name, (size_t)length, "stand-in GPU %d", visible[device]);
    return SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, int attribute, int device) {
    ENTER();
    if (attribute < 0 || attribute >= ATTRIBUTES) return INVALID_VALUE;
    *value = set.attributes[attribute];
    return check_device(device);
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, int device) {
    ENTER();
    *bytes = (size_t)2 << 30;
    return check_device(device);
}

CUresult cuDevicePrimaryCtxRetain(void **context, int device) {
    ENTER();
    TRY(check_device(device));
    /* The programs' libraries find the runtime's threads in this one. */
    dlopen(own_path(), RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_crashes);
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_simulator);
    *context = &the_context;
    return SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(int device) {
    ENTER();
    if (any_running()) violation("%s would wait for a running kernel", __func__);
    return check_device(device);
}

CUresult cuCtxSetCurrent(void *context) {
    ENTER();
    if (context && context != &the_context) return INVALID_CONTEXT;
    current = context;
    return SUCCESS;
}

CUresult cuCtxSetLimit(int limit, size_t value) {
    ENTER_ALONE();
    FORWARD(limit, value);
    if (limit != 0 || value > 512 << 10) return INVALID_VALUE;
    stack_limit = value;
    return SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    ENTER_ALONE();
    finish_memsets();
    return SUCCESS;
}

CUresult cuGetErrorName(CUresult code, const char **name) {
#define NAME(error)                   \
    case error:                       \
        *name = "CUDA_ERROR_" #error; \
        return SUCCESS
    switch (code) {
        NAME(INVALID_VALUE);
        NAME(OUT_OF_MEMORY);
        NAME(NO_DEVICE);
        NAME(INVALID_CONTEXT);
        NAME(INVALID_PTX);
        NAME(OPERATING_SYSTEM);
        NAME(ILLEGAL_ADDRESS);
        NAME(LAUNCH_OUT_OF_RESOURCES);
        NAME(ASSERT);
        NAME(HARDWARE_STACK_ERROR);
        NAME(ILLEGAL_INSTRUCTION);
        NAME(MISALIGNED_ADDRESS);
        NAME(LAUNCH_FAILED);
    }
    *name = NULL;
    return INVALID_VALUE;
}
