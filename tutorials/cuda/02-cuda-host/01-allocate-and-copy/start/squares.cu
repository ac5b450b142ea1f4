#include "kernels.cuh"

// Squares n numbers on the device. The array is in the host's memory.
void square_all(int *numbers, int n) {
    // TODO: allocate, and copy the numbers to the device.
    square<<<(n + 255) / 256, 256>>>(numbers, n);
    // TODO: copy the squares back, and free the allocation.
}
