#include "kernels.cuh"

// Queues work that sets x to x * x + y * y. The caller waits for it.
void squared_lengths(int *d_x, int *d_y, int n,
                     cudaStream_t first, cudaStream_t second) {
    int blocks = (n + 255) / 256;
    cudaEvent_t e;
    cudaEventCreateWithFlags(&e, cudaEventDisableTiming);
    square<<<blocks, 256, 0, first>>>(d_x, n);
    cudaEventRecord(e, first);
    square<<<blocks, 256, 0, second>>>(d_y, n);
    cudaStreamWaitEvent(second, e, 0);
    add<<<blocks, 256, 0, second>>>(d_x, d_y, n);
    cudaEventDestroy(e);
}
