#define LONGEST 128

// Reverses each word in place. A block has one word, and a thread for each letter.
__global__ void reverse(char *letters) {
    char *word = letters + blockIdx.x * blockDim.x;
    int t = threadIdx.x, last = blockDim.x - 1;
    // TODO: let every thread read before any writes.
    word[t] = word[last - t];
}
