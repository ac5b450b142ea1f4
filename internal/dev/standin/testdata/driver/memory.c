/* Memory, which comes dirty, between pages that fault. A device address is the host's. */
#include "driver.h"

typedef struct allocation {
    uint8_t *base;
    size_t bytes;
    bool mapped;
    /* A memset that has returned, and has not been done yet. */
    uint8_t *fill;
    size_t fill_bytes;
    uint8_t filler;
    struct allocation *next;
} allocation;

static allocation *allocations;
bool memset_pending;

static allocation *find(uintptr_t address, size_t bytes) {
    allocation *a = allocations;
    while (a && (address < (uintptr_t)a->base || address + bytes > (uintptr_t)a->base + a->bytes)) a = a->next;
    return a;
}

static CUresult allocate(uint8_t **base, size_t bytes, bool mapped) {
    if (bytes == 0) return INVALID_VALUE;
    /* The driver aligns to 256 bytes. */
    bytes = (bytes + 255) & ~(size_t)255;
    if (!(*base = mesh_impl_sim_map(bytes))) return OUT_OF_MEMORY;
    memset(*base, 0xa5, bytes);
    allocation *a = malloc(sizeof *a);
    *a = (allocation){.base = *base, .bytes = bytes, .mapped = mapped, .next = allocations};
    allocations = a;
    return SUCCESS;
}

static CUresult release(uintptr_t address) {
    allocation *a = find(address, 1);
    if (!a || (uintptr_t)a->base != address) return INVALID_VALUE;
    finish_memsets();
    mesh_impl_sim_unmap(a->base, a->bytes);
    a->bytes = 0;
    return SUCCESS;
}

void finish_memsets(void) {
    for (allocation *a = allocations; a; a = a->next) {
        if (a->fill) memset(a->fill, a->filler, a->fill_bytes);
        a->fill = NULL;
    }
    memset_pending = false;
}

CUresult cuMemHostAlloc(void **base, size_t bytes, unsigned flags) {
    ENTER_ALONE();
    return allocate((uint8_t **)base, bytes, flags & 2);
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *host, unsigned flags) {
    ENTER_CONTEXT();
    allocation *a = find((uintptr_t)host, 1);
    if (flags != 0 || !a || !a->mapped) return INVALID_VALUE;
    *address = (uintptr_t)host;
    return SUCCESS;
}

CUresult cuMemFreeHost(void *host) {
    ENTER_ALONE();
    return release((uintptr_t)host);
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
    ENTER_ALONE();
    FORWARD(U(address), bytes);
    uint8_t *base;
    TRY(allocate(&base, bytes, false));
    *address = (uintptr_t)base;
    return SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    ENTER_ALONE();
    FORWARD(address);
    return release(address);
}

CUresult cuMemsetD8_v2(CUdeviceptr address, unsigned char value, size_t bytes) {
    ENTER_ALONE();
    FORWARD(address, value, bytes);
    allocation *a = find(address, bytes);
    if (!a) return INVALID_VALUE;
    finish_memsets();
    a->fill = (uint8_t *)address;
    a->fill_bytes = bytes;
    a->filler = value;
    memset_pending = true;
    return SUCCESS;
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t bytes) {
    ENTER_ALONE();
    FORWARD(to, U(from), bytes);
    finish_memsets();
    memcpy((void *)to, from, bytes);
    return SUCCESS;
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes) {
    ENTER_ALONE();
    FORWARD(U(to), from, bytes);
    finish_memsets();
    memcpy(to, (const void *)from, bytes);
    return SUCCESS;
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
    ENTER_ALONE();
    FORWARD(to, from, bytes);
    finish_memsets();
    memmove((void *)to, (const void *)from, bytes);
    return SUCCESS;
}
