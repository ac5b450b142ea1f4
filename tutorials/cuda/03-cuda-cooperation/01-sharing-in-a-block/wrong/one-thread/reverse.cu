#define LONGEST 128

// Reverses each word in place. A block has one word, and a thread for each letter.
__global__ void reverse(char *letters) {
    char *word = letters + blockIdx.x * blockDim.x;
    int t = threadIdx.x, last = blockDim.x - 1;
    if (t != 0) return;
    for (int i = 0; i < last - i; i++) {
        char kept = word[i];
        word[i] = word[last - i];
        word[last - i] = kept;
    }
}
