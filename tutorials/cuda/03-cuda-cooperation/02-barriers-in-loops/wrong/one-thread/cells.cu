#define MOST 128

// Takes a ring of n cells through some rounds. There is one block of MOST threads.
__global__ void evolve(int *ring, int n, int rounds) {
    __shared__ int cells[MOST];
    int t = threadIdx.x;
    if (t < n) cells[t] = ring[t];
    __syncthreads();

    for (int round = 0; round < rounds && t == 0; round++) {
        int first = cells[0], before = cells[n - 1];
        for (int i = 0; i < n; i++) {
            int own = cells[i];
            cells[i] = before ^ (i + 1 < n ? cells[i + 1] : first);
            before = own;
        }
    }
    __syncthreads();
    if (t < n) ring[t] = cells[t];
}
