def product(a, b, m, n, k):
    A, B = buffer(a, "f32"), buffer(b, "f32")
    C = buffer([-999] * (m * n), "f32")
    kernel("matmul").launch((n // 32, m // 32), (8, 8), args = [A, B, C, m, n, k])
    return C.read()

def reference(a, b, m, n, k):
    rows = [a[i * k:(i + 1) * k] for i in range(m)]
    columns = [b[j::n] for j in range(n)]
    return [sum([x * y for x, y in zip(r, c)]) for r in rows for c in columns]

# Small whole numbers add up to the same float in any order.
for m, n, k in [(64, 32, 96), (32, 64, 32)]:
    a, b = rand_ints(m * k, -4, 5), rand_ints(k * n, -4, 5)
    what = "C, with m = %d, n = %d and k = %d" % (m, n, k)
    if not expect(product(a, b, m, n, k), reference(a, b, m, n, k), what):
        break
