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
    auto grid = cg::this_grid();
    int *rods[2] = {now, next};
    for (int step = 0; step < steps; step++) {
        if (step > 0) cg::sync(grid);
        for (int i = grid.thread_rank(); i < n; i += grid.size())
            rods[(step + 1) % 2][i] = spread(rods[step % 2], n, i);
    }
}
