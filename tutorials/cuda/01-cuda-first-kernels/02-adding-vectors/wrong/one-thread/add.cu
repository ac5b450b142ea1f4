// Sets c to a + b. The launch has n threads.
__global__ void add(const float *a, const float *b, float *c, int n) {
    if (threadIdx.x != 0) return;
    for (int i = 0; i < n; i++) c[i] = a[i] + b[i];
}
