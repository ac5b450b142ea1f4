def transpose(values, rows, cols):
    a, b = buffer(values, "i32"), buffer([-1] * len(values), "i32")
    grid = ((cols + 7) // 8, (rows + 7) // 8)
    kernel("transpose").launch(grid, (8, 8), args = [a, b, rows, cols])
    return b.read()

small = transpose(range(10, 34), 4, 6)
for row in range(6):
    print(small[4 * row:4 * row + 4])

for rows, cols in [(4, 6), (8, 8), (1, 9), (16, 24), rand_ints(2, 9, 30)]:
    values = rand_ints(rows * cols, 0, 1000)
    want = [values[r * cols + c] for c in range(cols) for r in range(rows)]
    what = "the transpose of %d rows of %d" % (rows, cols)
    if not expect(transpose(values, rows, cols), want, what):
        break
