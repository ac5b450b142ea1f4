#include <cooperative_groups.h>
namespace cg = cooperative_groups;

#define RUNNERS 8

// Gives each runner's gap to the best time of their heat. No thread is spare.
__global__ void behind(const int *times, int *gaps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int time = times[i], best = time;
    auto heat = cg::tiled_partition<RUNNERS>(cg::this_thread_block());
    for (int k = 4; k > 0; k /= 2) best = min(best, heat.shfl_down(best, k));
    gaps[i] = time - best;
}
