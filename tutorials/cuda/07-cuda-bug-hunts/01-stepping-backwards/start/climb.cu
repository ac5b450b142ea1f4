// Gives the highest of a place and its two neighbours.
__device__ int uphill(const int *heights, int n, int place) {
    int best = place;
    if (place > 0 && heights[place - 1] > heights[best]) best = place - 1;
    if (place + 1 < n && heights[place + 1] > heights[best]) best = place + 1;
    return best;
}

// Finds the peak that a climber reaches from each place.
__global__ void climb(const int *heights, int *peaks, int n) {
    int place = threadIdx.x;
    while (true) {
        int next = uphill(heights, n, place);
        if (next == place) break;
        place = next;
    }
    peaks[threadIdx.x] = place;
}
