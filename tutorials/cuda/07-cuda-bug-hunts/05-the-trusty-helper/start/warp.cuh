// Gives every lane the sum of all 32 lanes' values.
__device__ inline int warp_sum(int value) {
    for (int apart = 16; apart > 0; apart /= 2) {
        value += __shfl_xor_sync(0xffffffff, value, apart);
    }
    return value;
}
