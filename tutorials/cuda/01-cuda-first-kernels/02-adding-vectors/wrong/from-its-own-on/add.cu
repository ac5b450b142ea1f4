// Sets c to a + b. The launch has n threads.
__global__ void add(const float *a, const float *b, float *c, int n) {
    for (int i = threadIdx.x; i < n; i++) {
        c[i] = a[i] + b[i];
    }
}
