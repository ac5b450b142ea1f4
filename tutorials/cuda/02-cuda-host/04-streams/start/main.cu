// Calls your function with the numbers that host.star sends, and prints the results.
#include "kernels.cuh"
#include "both.cu"

static void read_numbers(int *numbers, int n) {
    for (int i = 0; i < n; i++) scanf("%d", &numbers[i]);
}

static void print_result(const int *numbers, int n) {
    printf("result:");
    for (int i = 0; i < n; i++) printf(" %d", numbers[i]);
    printf("\n");
}

int main() {
    int n, *lists[2], *d_lists[2];
    scanf("%d", &n);
    for (int k = 0; k < 2; k++) {
        cudaMallocHost(&lists[k], n * sizeof(int));
        cudaMalloc(&d_lists[k], n * sizeof(int));
        read_numbers(lists[k], n);
    }
    square_both(lists, d_lists, n);
    for (int k = 0; k < 2; k++) print_result(lists[k], n);
    for (int k = 0; k < 2; k++) {
        cudaFreeHost(lists[k]);
        cudaFree(d_lists[k]);
    }
}
