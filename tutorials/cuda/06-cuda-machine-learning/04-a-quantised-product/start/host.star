def quantise(floats):
    scale = f32(max([abs(v) for v in floats]) / 127)
    return [int(round(v / scale)) for v in floats], scale

def multiply(rows, vector, x_scale):
    weights = buffer([w for row, _ in rows for w in row], "i8")
    scales = buffer([scale for _, scale in rows], "f32")
    x, y = buffer(vector, "i8"), buffer([-999] * len(rows), "f32")
    args = [weights, scales, x, x_scale, y, len(vector)]
    kernel("multiply").launch(len(rows), 32, args = args)
    return y.read()

def dot(a, b):
    return sum([p * q for p, q in zip(a, b)])

for count, n in [(2, 8), (8, 1000)]:
    matrix = [rand_floats(n, -1, 1) for _ in range(count)]
    floats = rand_floats(n, -1, 1)
    rows = [quantise(row) for row in matrix]
    vector, x_scale = quantise(floats)
    got = multiply(rows, vector, x_scale)
    print(sprintf("by bytes %.3f, by floats %.3f", got[0], dot(matrix[0], floats)))
    want = [dot(row, vector) * scale * x_scale for row, scale in rows]
    if not expect(got, want, "y, for rows of %d" % n, rel = 1e-5):
        break
