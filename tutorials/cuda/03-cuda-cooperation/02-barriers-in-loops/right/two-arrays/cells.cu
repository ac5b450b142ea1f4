#define MOST 128

// Takes a ring of n cells through some rounds. There is one block of MOST threads.
__global__ void evolve(int *ring, int n, int rounds) {
    __shared__ int cells[MOST];
    int t = threadIdx.x;
    if (t < n) cells[t] = ring[t];
    __syncthreads();

    __shared__ int other[MOST];
    int *from = cells, *to = other;
    for (int round = 0; round < rounds; round++) {
        if (t < n) to[t] = from[(t + n - 1) % n] != from[(t + 1) % n];
        __syncthreads();
        int *read = from;
        from = to, to = read;
    }
    if (t < n) cells[t] = from[t];
    if (t < n) ring[t] = cells[t];
}
