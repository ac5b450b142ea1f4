def row_totals(values, rows):
    matrix, totals = buffer(values, "i32"), buffer([-1] * rows, "i32")
    kernel("row_totals").launch(rows, 32, args = [matrix, totals, len(values) // rows])
    return totals.read()

print("the total:", row_totals([3, 1, 4, 1, 5, 9, 2, 6], 1)[0])

for rows, cols in [(1, 8), (2, 32), (5, rand_ints(1, 100, 200)[0])]:
    values = rand_ints(rows * cols, 1, 100)
    want = [sum(values[r * cols:(r + 1) * cols]) for r in range(rows)]
    if not expect(row_totals(values, rows), want, "the totals of rows of %d" % cols):
        break
