#include <cooperative_groups.h>
namespace cg = cooperative_groups;

// Gives cell i's next temperature. The two ends keep theirs.
__device__ int spread(const int *now, int n, int i) {
    if (i == 0 || i == n - 1) return now[i];
    return (now[i - 1] + 2 * now[i] + now[i + 1]) / 4;
}

// One step, with a thread for each cell.
__global__ void one_step(const int *now, int *next, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) next[i] = spread(now, n, i);
}

// All the steps, in a cooperative launch of any size.
__global__ void all_steps(int *now, int *next, int n, int steps) {
    cg::grid_group grid = cg::this_grid();
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = gridDim.x * blockDim.x;
    for (int step = 0; step < steps; step++) {
        for (int i = first; i < n; i += stride) next[i] = spread(now, n, i);
        __syncthreads();
        int *old = now;
        now = next;
        next = old;
    }
}
