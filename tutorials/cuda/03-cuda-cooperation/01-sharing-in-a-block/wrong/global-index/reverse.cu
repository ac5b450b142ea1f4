#define LONGEST 128

// Reverses each word in place. A block has one word, and a thread for each letter.
__global__ void reverse(char *letters) {
    char *word = letters + blockIdx.x * blockDim.x;
    int t = threadIdx.x, last = blockDim.x - 1;
    __shared__ char copy[LONGEST];
    int first = blockIdx.x * blockDim.x;
    copy[first + t] = word[t];
    __syncthreads();
    word[t] = copy[first + last - t];
}
