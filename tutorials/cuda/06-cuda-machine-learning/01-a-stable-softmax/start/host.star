def softmax(rows):
    n = len(rows[0])
    x = buffer([score for row in rows for score in row], "f32")
    y = buffer([-1] * len(x), "f32")
    kernel("softmax").launch(len(rows), 64, args = [x, y, n])
    shares = y.read()
    return [shares[i:i + n] for i in range(0, len(shares), n)]

def reference(row):
    top = max(row)
    powers = [math.exp(score - top) for score in row]
    total = sum(powers)
    return [power / total for power in powers]

for row in softmax([[1, 2, 3], [101, 102, 103]]):
    print(" ".join([sprintf("%.2f", share) for share in row]))

for n in [3, 64, rand_ints(1, 200, 300)[0]]:
    # Not even a double holds exp(1000). The last row has one score that high.
    rows = [rand_floats(n, low, low + 8) for low in [-4, 1000, -1000, 0]]
    rows[-1][n // 2] = 1000
    want = [reference(row) for row in rows]
    if not expect(softmax(rows), want, "the shares of rows of %d" % n, rel = 1e-3):
        break
