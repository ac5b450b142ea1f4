#include <cooperative_groups.h>
namespace cg = cooperative_groups;

#define RUNNERS 8

// Gives each runner's gap to the best time of their heat. No thread is spare.
__global__ void behind(const int *times, int *gaps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int time = times[i], best = time;
    auto block = cg::this_thread_block();
    auto heat = cg::tiled_partition<RUNNERS>(block);
    for (int apart = heat.size() / 2; apart > 0; apart /= 2) {
        best = min(best, heat.shfl_xor(best, apart));
    }
    gaps[i] = time - best;
}
