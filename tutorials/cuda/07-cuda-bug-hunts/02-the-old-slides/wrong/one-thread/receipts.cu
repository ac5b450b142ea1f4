#define THREADS 128

// Adds up at most THREADS amounts, in one block.
__global__ void add_up(const int *amounts, int *total, int n) {
    int t = threadIdx.x;
    if (t != 0) return;
    int sum = 0;
    for (int i = 0; i < n; i++) sum += amounts[i];
    *total = sum;
}
