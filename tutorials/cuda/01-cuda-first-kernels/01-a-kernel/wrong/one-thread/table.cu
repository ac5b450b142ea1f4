// Every thread of the launch runs this. out has one element for each.
__global__ void times_table(int *out, int factor) {
    if (threadIdx.x != 0) return;
    for (int t = 0; t < blockDim.x; t++) out[t] = t * factor;
}
