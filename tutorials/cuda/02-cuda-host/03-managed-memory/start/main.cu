// Calls your function with the numbers that host.star sends, and prints the results.
#include "kernels.cuh"
#include "sum.cu"

int main() {
    int first, n;
    while (scanf("%d %d", &first, &n) == 2)
        printf("result:%ld\n", sum_of_squares(first, n));
}
