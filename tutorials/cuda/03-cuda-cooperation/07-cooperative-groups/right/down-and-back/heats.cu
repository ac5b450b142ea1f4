#include <cooperative_groups.h>
namespace cg = cooperative_groups;

#define RUNNERS 8

// Gives each runner's gap to the best time of their heat. No thread is spare.
__global__ void behind(const int *times, int *gaps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    cg::thread_block_tile<RUNNERS> heat =
        cg::tiled_partition<RUNNERS>(cg::this_thread_block());
    int best = times[i];
    for (int k = 1; k < RUNNERS; k *= 2) best = min(best, heat.shfl_down(best, k));
    gaps[i] = times[i] - heat.shfl(best, 0);
}
