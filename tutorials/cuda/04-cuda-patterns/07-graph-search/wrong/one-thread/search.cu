#define UNSEEN (-1)

// Finds the towns that are `ring` roads away, from those that are one road nearer.
__global__ void expand(const int *starts, const int *neighbours, int *distance,
                       int ring, const int *frontier, int size,
                       int *next, int *next_size) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; i == 0 && k < size; k++)
        for (int e = starts[frontier[k]]; e < starts[frontier[k] + 1]; e++) {
            int to = neighbours[e];
            if (distance[to] != UNSEEN) continue;
            distance[to] = ring;
            next[(*next_size)++] = to;
        }
}
