#define MOST 128

// Takes a ring of n cells through some rounds. There is one block of MOST threads.
__global__ void evolve(int *ring, int n, int rounds) {
    __shared__ int cells[MOST];
    int t = threadIdx.x;
    if (t < n) cells[t] = ring[t];
    __syncthreads();

    for (int round = 0; round < rounds; round++) {
        int next = 0;
        if (t < n) next = cells[(t + n - 1) % n] ^ cells[(t + 1) % n];
        __syncthreads();
        if (t < n) cells[t] = next;
        __syncthreads();
    }
    if (t < n) ring[t] = cells[t];
}
