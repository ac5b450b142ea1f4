// The grid has one thread for each temperature.
__global__ void convert(const float *celsius, float *fahrenheit) {
    // TODO: give each thread of the grid an element of its own.
    int i = threadIdx.x;
    fahrenheit[i] = celsius[i] * 1.8f + 32;
}
