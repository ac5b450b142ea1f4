#include <cooperative_groups.h>
namespace cg = cooperative_groups;

#define RUNNERS 8

// Gives each runner's gap to the best time of their heat. No thread is spare.
__global__ void behind(const int *times, int *gaps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int time = times[i], best = time;
    // TODO: make best the least time of this thread's heat.
    gaps[i] = time - best;
}
