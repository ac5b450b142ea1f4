/* Modules. Each is a copy of the native library that is named after its PTX. */
#include "driver.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

static int loaded_modules;

static uint64_t fnv1a(const char *text) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    while (*text) hash = (hash ^ (uint8_t)*text++) * UINT64_C(0x100000001b3);
    return hash;
}

/* A copy has globals of its own. It stays open, since the loader knows a library by its name. */
static void *load_copy(const char *ptx, int *file) {
    char name[64], path[4096], buffer[16384];
    snprintf(name, sizeof name, "%016" PRIx64 ".so", fnv1a(ptx));
    int original = open(beside(name, path), O_RDONLY | O_CLOEXEC);
    if (original < 0) return NULL;
    int copy = *file = memfd_create(name, MFD_CLOEXEC);
    for (ssize_t got; (got = read(original, buffer, sizeof buffer)) > 0;) {
        if (write(copy, buffer, (size_t)got) != got) violation("%s cannot be copied", name);
    }
    close(original);
    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) violation("%s cannot be loaded: %s", name, dlerror());
    return library;
}

/* Writes what ptxas would, of the lines that are to be refused. */
static bool reject(const char *ptx, FILE *log) {
    const char *found = set.rejected[0] ? strstr(ptx, set.rejected) : NULL;
    if (!found) return false;
    int line = 1;
    for (; found; found = strstr(found + 1, set.rejected)) {
        for (; ptx < found; ptx++) line += *ptx == '\n';
        fprintf(log, "ptxas application ptx input, line %d; error   : Not a name of any known instruction: '%s'\n", line, set.rejected);
    }
    fputs("ptxas fatal   : Ptx assembly aborted due to errors", log);
    return true;
}

CUresult cuModuleLoadDataEx(module **loaded, const void *ptx, unsigned count, int *options, void **values) {
    ENTER_ALONE();
    module m = {.registers = set.registers, .dynamic_shared = PLAIN_SHARED - set.static_shared, .carveout = -1};
    char text[4096] = "", *log = NULL;
    void **log_size = NULL;
    for (unsigned i = 0; i < count; i++) {
        int number = (int)(uintptr_t)values[i];
        if (options[i] == 0 && number > 255) return INVALID_VALUE;
        if (options[i] == 0 && number < m.registers) m.registers = number;
        if (options[i] == 5) log = values[i];
        if (options[i] == 6) log_size = &values[i];
    }
    FILE *messages = fmemopen(text, sizeof text - 1, "w");
    if (!reject(ptx, messages) && !(m.library = load_copy(ptx, &m.file))) {
        if (begin_forwarding()) {
            fclose(messages);
            FORWARD(U(loaded), U(ptx), set.ordinary_registers);
        }
        fputs("ptxas fatal   : the stand-in has no native build of this PTX; add the mesh to it first", messages);
    }
    fclose(messages);
    if (log && log_size) {
        snprintf(log, (uintptr_t)*log_size, "%s", text);
        *log_size = (void *)strlen(log);
    }
    if (!m.library) return INVALID_PTX;
    if (++loaded_modules > set.modules && set.modules) violation("more than %d modules are loaded", set.modules);
    if (set.abi) *(uint32_t *)dlsym(m.library, "MESH_RT_ABI") = (uint32_t)set.abi;
    *loaded = memcpy(malloc(sizeof m), &m, sizeof m);
    return SUCCESS;
}

CUresult cuModuleUnload(module *m) {
    ENTER_ALONE();
    dlclose(m->library);
    close(m->file);
    loaded_modules--;
    free(m);
    return SUCCESS;
}

CUresult cuModuleGetFunction(module **function, module *m, const char *name) {
    ENTER_ALONE();
    FORWARD(U(function), U(m), U(name));
    m->entry = (mesh_sim_kernel)dlsym(m->library, name);
    *function = m;
    return m->entry ? SUCCESS : NOT_FOUND;
}

/* PTX spells the dot in the name of a function's static variable as _$_. */
static bool same_name(const char *native, const char *ptx) {
    for (; *native; native++) {
        if (*native == '.' && strncmp(ptx, "_$_", 3) == 0) ptx += 3;
        else if (*native != *ptx++) return false;
    }
    return !*ptx;
}

/* Reads the library's own table of symbols, since dlsym knows no static variable. It passes over constants, but for the runtime's. */
static CUresult find_global(CUdeviceptr *address, size_t *bytes, const module *m, const char *name) {
    size_t size = (size_t)lseek(m->file, 0, SEEK_END);
    uint8_t *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, m->file, 0);
    struct link_map *map;
    if (file == MAP_FAILED || dlinfo(m->library, RTLD_DI_LINKMAP, &map) != 0) violation("a library cannot be read");
    const Elf64_Ehdr *header = (const void *)file;
    const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
    CUresult found = NOT_FOUND;
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        const Elf64_Sym *symbols = (const void *)(file + table->sh_offset);
        for (size_t i = 0; table->sh_type == SHT_SYMTAB && i < table->sh_size / sizeof *symbols; i++) {
            const Elf64_Sym *s = &symbols[i];
            if (ELF64_ST_TYPE(s->st_info) != STT_OBJECT || !same_name((char *)file + sections[table->sh_link].sh_offset + s->st_name, name)) continue;
            const char *section = (char *)file + sections[header->e_shstrndx].sh_offset + sections[s->st_shndx].sh_name;
            if (strcmp(section, ".data") != 0 && strcmp(section, ".bss") != 0 && strcmp(name, "MESH_RT_ABI") != 0) continue;
            *address = map->l_addr + s->st_value;
            *bytes = s->st_size;
            found = SUCCESS;
        }
    }
    munmap(file, size);
    return found;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, module *m, const char *name) {
    ENTER_ALONE();
    FORWARD(U(address), U(bytes), U(m), U(name));
    return find_global(address, bytes, m, name);
}

CUresult cuFuncGetAttribute(int *value, int attribute, module *m) {
    ENTER_CONTEXT();
    FORWARD(U(value), attribute, U(m));
    switch (attribute) {
    case 0:
        for (*value = 1024; *value > 0 && blocks_per_sm(m, *value, 0) == 0;) *value -= 32;
        return SUCCESS;
    case 1: *value = set.static_shared; return SUCCESS;
    case 3: *value = set.local; return SUCCESS;
    case 4: *value = m->registers; return SUCCESS;
    }
    return INVALID_VALUE;
}

CUresult cuFuncSetAttribute(module *m, int attribute, int value) {
    ENTER_CONTEXT();
    FORWARD(U(m), attribute, value);
    if (attribute == 8 && value >= 0 && value + set.static_shared <= set.attributes[SHARED_PER_BLOCK]) m->dynamic_shared = value;
    else if (attribute == 9 && value >= -1 && value <= 100) m->carveout = value;
    else return INVALID_VALUE;
    return SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, module *m, int threads, size_t shared) {
    ENTER_CONTEXT();
    FORWARD(U(blocks), U(m), threads, shared);
    *blocks = shared > (size_t)m->dynamic_shared ? 0 : blocks_per_sm(m, threads, shared);
    return SUCCESS;
}
