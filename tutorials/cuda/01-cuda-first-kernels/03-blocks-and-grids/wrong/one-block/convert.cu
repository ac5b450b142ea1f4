// The grid has one thread for each temperature.
__global__ void convert(const float *celsius, float *fahrenheit) {
    if (blockIdx.x != 0) return;
    for (int i = threadIdx.x; i < gridDim.x * blockDim.x; i += blockDim.x)
        fahrenheit[i] = celsius[i] * 1.8f + 32;
}
