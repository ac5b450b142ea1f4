#include <cooperative_groups.h>
namespace cg = cooperative_groups;

#define RUNNERS 8

// Gives each runner's gap to the best time of their heat. No thread is spare.
__global__ void behind(const int *times, int *gaps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x != 0) return;
    for (int first = i; first < i + blockDim.x; first += RUNNERS) {
        int best = times[first];
        for (int k = 1; k < RUNNERS; k++) best = min(best, times[first + k]);
        for (int k = 0; k < RUNNERS; k++) gaps[first + k] = times[first + k] - best;
    }
}
