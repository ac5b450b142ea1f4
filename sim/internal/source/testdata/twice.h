MESH_RT_INLINE int twice(int x) {
    static int uses = 3;
    int y = 2 * x;
    return y + uses++; // inlined
}
