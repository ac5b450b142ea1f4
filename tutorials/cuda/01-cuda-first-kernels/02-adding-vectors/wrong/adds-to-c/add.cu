// Sets c to a + b. The launch has n threads.
__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = threadIdx.x;
    c[i] += a[i] + b[i];
}
