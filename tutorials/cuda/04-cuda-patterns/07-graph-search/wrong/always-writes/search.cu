#define UNSEEN (-1)

// Finds the towns that are `ring` roads away, from those that are one road nearer.
__global__ void expand(const int *starts, const int *neighbours, int *distance,
                       int ring, const int *frontier, int size,
                       int *next, int *next_size) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= size) return;
    int from = frontier[i];
    for (int e = starts[from]; e < starts[from + 1]; e++) {
        int to = neighbours[e];
        if (atomicExch(&distance[to], ring) == UNSEEN) next[atomicAdd(next_size, 1)] = to;
    }
}
