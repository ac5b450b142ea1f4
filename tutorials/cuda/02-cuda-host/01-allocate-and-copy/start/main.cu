// Calls your function with the numbers that host.star sends, and prints the results.
#include "kernels.cuh"
#include "squares.cu"

static void read_numbers(int *numbers, int n) {
    for (int i = 0; i < n; i++) scanf("%d", &numbers[i]);
}

static void print_result(const int *numbers, int n) {
    printf("result:");
    for (int i = 0; i < n; i++) printf(" %d", numbers[i]);
    printf("\n");
}

int main() {
    int n;
    while (scanf("%d", &n) == 1) {
        int *numbers = (int *)malloc(n * sizeof(int));
        read_numbers(numbers, n);
        square_all(numbers, n);
        print_result(numbers, n);
        free(numbers);
    }
}
