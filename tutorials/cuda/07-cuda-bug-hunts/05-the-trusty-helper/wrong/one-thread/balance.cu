__global__ void balance(const int *masses, const int *places, int *offsets) {
    if (threadIdx.x != 0) return;
    int weight = 0, moment = 0;
    for (int i = 0; i < blockDim.x; i++) {
        weight += masses[i];
        moment += masses[i] * places[i];
    }
    for (int i = 0; i < blockDim.x; i++) offsets[i] = places[i] - moment / weight;
}
