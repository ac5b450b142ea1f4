// Each thread copies 8 floats that lie side by side.
__global__ void in_stretches(const float *in, float *out) {
    for (int step = 0; step < 8; step++) {
        int i = threadIdx.x * 8 + step;
        out[i] = in[i];
    }
}

// In each step, the block's threads copy floats that lie side by side.
__global__ void in_turns(const float *in, float *out) {
    for (int step = 0; step < 8; step++) {
        int i = step * blockDim.x + threadIdx.x;
        out[i] = in[i];
    }
}
