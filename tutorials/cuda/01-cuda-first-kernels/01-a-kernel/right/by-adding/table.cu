// Every thread of the launch runs this. out has one element for each.
__global__ void times_table(int *out, int factor) {
    int product = 0;
    for (unsigned k = 0; k < threadIdx.x; k++) product += factor;
    *(out + threadIdx.x) = product;
}
