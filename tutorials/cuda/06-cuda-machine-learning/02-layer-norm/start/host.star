def layer_norm(rows, gains, biases):
    n = len(gains)
    x = buffer([value for row in rows for value in row], "f32")
    gain, bias = buffer(gains, "f32"), buffer(biases, "f32")
    y = buffer([-999] * len(x), "f32")
    kernel("layer_norm").launch(len(rows), 64, args = [x, gain, bias, y, n])
    values = y.read()
    return [values[i:i + n] for i in range(0, len(values), n)]

def reference(row, gains, biases):
    mean = sum(row) / len(row)
    variance = sum([(v - mean) * (v - mean) for v in row]) / len(row)
    root = math.sqrt(variance + 1e-5)
    return [(v - mean) / root * g + b for v, g, b in zip(row, gains, biases)]

small = layer_norm([[2, 2, 6, 6]], [1] * 4, [0] * 4)[0]
print(" ".join([sprintf("%.2f", value) for value in small]))

for n in [16, 64, rand_ints(1, 200, 300)[0]]:
    # The second row lies far from 0, and the third has no spread.
    rows = [rand_floats(n, -3, 5), rand_ints(n, 9996, 10005), [0] * n]
    gains, biases = rand_floats(n, 0.5, 2), rand_floats(n, -1, 1)
    want = [reference(row, gains, biases) for row in rows]
    got = layer_norm(rows, gains, biases)
    if not expect(got, want, "the rows of %d" % n, abs = 0.005):
        break
