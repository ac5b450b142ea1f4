// The grid has one thread for each temperature.
__global__ void convert(const float *celsius, float *fahrenheit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    fahrenheit[i] = celsius[i] * 1.8f + 32;
}
