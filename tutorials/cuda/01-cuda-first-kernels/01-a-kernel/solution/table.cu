// Every thread of the launch runs this. out has one element for each.
__global__ void times_table(int *out, int factor) {
    int t = threadIdx.x;
    out[t] = t * factor;
}
