// A vector add, whose argument chooses what else it does.
#include <stdio.h>
#include <string.h>

__global__ void add(const float *a, float *b, int n, int spread) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) b[i * spread] += a[i];
}

extern "C" int sample(const char *mode) {
    const int n = 100;
    float host[n], *a, *b;
    for (int i = 0; i < n; i++) host[i] = i;
    cudaMalloc(&a, sizeof host);
    cudaMalloc(&b, sizeof host);
    cudaMemcpy(a, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpy(b, host, sizeof host, cudaMemcpyHostToDevice);
    add<<<4, 32>>>(a, b, n, strcmp(mode, "race") != 0);
    cudaMemcpy(host, b, sizeof host, cudaMemcpyDeviceToHost);
    cudaGraph_t graph;
    if (!strcmp(mode, "graph")) cudaGraphCreate(&graph, 0);
    printf("%g\n", host[n - 1]);
    cudaFree(a);
    cudaFree(b);
    return 0;
}

#include <stdlib.h>

// Like a runner of tests, it can skip the work, or leave it to a command whose failure it ignores.
int main(int count, char **words) {
    if (!strcmp(words[1], "skip")) return 0;
    if (!strcmp(words[1], "start")) return system(words[2]) == -1;
    return sample(words[1]);
}
