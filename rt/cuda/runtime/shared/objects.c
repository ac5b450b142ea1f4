/* The files in this folder are only in the shared library, which takes the place of NVIDIA's in an executable that nvcc has built.
   SHARED_FOR_CUDA is that one's major version. This file tells the playground what the process has loaded and registered. */
#include "../channel.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int holds(const struct dl_phdr_info *object, uint64_t address) {
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz) return 1;
    }
    return 0;
}

/* With a fat binary, it tells only of the object that holds it. */
static int tell_of_object(struct dl_phdr_info *object, size_t size, void *fat_binary) {
    char path[PATH_MAX];
    if (fat_binary && !holds(object, U(fat_binary))) return 0;
    if (!realpath(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", path)) return 0;
    __cuda_exchange("object", WORDS(U(path), strlen(path), object->dlpi_addr, U(fat_binary)), NULL);
    return 0;
}

/* The programs that this one starts do not get this library, the first of LD_PRELOAD's entries. They keep the second, which has
   the driver's name and ends the run if they use CUDA. They may close their copy of its descriptor, so its path becomes ours. */
static void watch_children(void) {
    const char *own = "/proc/self", *preloaded = getenv("LD_PRELOAD"), *driver = preloaded ? strstr(preloaded + 1, own) : NULL;
    char *text, host[16];
    snprintf(host, sizeof host, "%d", getpid());
    if (!driver || asprintf(&text, "/proc/%s%s", host, driver + strlen(own)) < 0) return;
    setenv("LD_PRELOAD", text, 1);
    setenv("PLAYGROUND_CUDA_HOST", host, 1);
    free(text);
}

void __cuda_start_shared(void) {
    watch_children();
    __cuda_keep_signals();
    dl_iterate_phdr(tell_of_object, NULL);
}

/* Each call that we lack is a stub that comes here. The playground ends the run. */
void __cuda_lacks(const char *name) {
    __cuda_call("lacks", WORDS(U(name), strlen(name)));
    abort();
}

struct wrapper {
    int magic, version;
    void *fat_binary;
};

/* A module's handle is the address of its fat binary, which the playground reads from the object's file. */
void **__cudaRegisterFatBinary(struct wrapper *wrapper) {
    dl_iterate_phdr(tell_of_object, wrapper->fat_binary);
    return wrapper->fat_binary;
}

void __cudaRegisterFatBinaryEnd(void **module) {}
void __cudaUnregisterFatBinary(void **module) {}
char __cudaInitModule(void **module) { return 1; }

#define NAMES U(module), 0, U(name), strlen(name)

void __cudaRegisterFunction(void **module, const char *stub, char *unused, const char *name, int threadLimit, void *thread, void *block,
                            void *blockSize, void *gridSize, int *warpSize) {
    __cuda_enclose(U(name), strlen(name));
    __cuda_exchange(__func__, WORDS(NAMES, U(stub)), NULL);
}

void __cudaRegisterVar(void **module, char *shadow, char *unused, const char *name, int external, size_t bytes, int constant, int global) {
    __cuda_enclose(U(name), strlen(name));
    __cuda_exchange(__func__, WORDS(NAMES, U(shadow), 0, 0, bytes), NULL);
}

/* The host reaches a __managed__ variable through a pointer. All of them lie in one range, whose pages a check can take away. */
void __cudaRegisterManagedVar(void **module, void **pointer, char *unused, const char *name, int external, size_t bytes, int constant, int global) {
    const size_t room = 1ull << 32, alignment = 256, page = getpagesize();
    static char *start;
    static size_t used, mapped;
    if (!start) start = mmap(NULL, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    *pointer = start + used;
    used += (bytes + alignment - 1) & -alignment;
    size_t needed = (used + page - 1) & -page;
    if (start == MAP_FAILED || needed > room || mprotect(start + mapped, needed - mapped, PROT_READ | PROT_WRITE)) {
        __cuda_call("malloc", WORDS(bytes));
        abort();
    }
    mapped = needed;
    __cuda_guard_range(start, mapped);
    __cuda_exchange("__cudaRegisterVar", WORDS(NAMES, U(*pointer), U(start), mapped, bytes), NULL);
}
