def spmv(matrix, vector):
    """Each row of the matrix is a list of (column, value)."""
    ends = [0]
    for row in matrix:
        ends.append(ends[-1] + len(row))
    starts = buffer(ends, "i32")
    columns = buffer([column for row in matrix for column, _ in row], "i32")
    values = buffer([value for row in matrix for _, value in row], "f32")
    x, y = buffer(vector, "f32"), buffer([-999] * len(matrix), "f32")
    args = [starts, columns, values, x, y, len(matrix)]
    kernel("spmv").launch((len(matrix) + 1) // 2, 64, args = args)
    return y.read()

def any_row(entries, width):
    columns = sorted(set(rand_ints(entries, 0, width)))
    return zip(columns, rand_ints(len(columns), 1, 9))

print("y:", spmv([[(0, 5), (3, 2)], [], [(1, 4), (2, 1), (3, 3)]], [1, 2, 3, 4]))

for width, lengths in [(9, [3, 0, 5]), (900, [40, 700, 1, 0] + rand_ints(7, 20, 150))]:
    matrix = [any_row(entries, width) for entries in lengths]
    vector = rand_ints(width, -9, 10)
    want = [sum([value * vector[column] for column, value in row]) for row in matrix]
    if not expect(spmv(matrix, vector), want, "y, of %d rows" % len(matrix)):
        break
