// Every thread of the launch runs this. out has one element for each.
__global__ void times_table(int *out, int factor) {
    // TODO: fill this thread's element of out.
}
