def product(a, b, m, n, k):
    A, B = buffer(a, "f32"), buffer(b, "f32")
    C = buffer([-999] * (m * n), "f32")
    grid = ((n + 15) // 16, (m + 15) // 16)
    kernel("matmul").launch(grid, (16, 16), args = [A, B, C, m, n, k])
    return C.read()

def reference(a, b, m, n, k):
    rows = [a[i * k:(i + 1) * k] for i in range(m)]
    columns = [b[j::n] for j in range(n)]
    return [sum([x * y for x, y in zip(r, c)]) for r in rows for c in columns]

small = product(range(1, 7), range(7, 13), 2, 2, 3)
print(small[:2])
print(small[2:])

# Small whole numbers add up to the same float in any order.
for m, n, k in [(2, 2, 3), (1, 5, 1), (16, 16, 16), rand_ints(3, 17, 30)]:
    a, b = rand_ints(m * k, -4, 5), rand_ints(k * n, -4, 5)
    what = "C, with m = %d, n = %d and k = %d" % (m, n, k)
    if not expect(product(a, b, m, n, k), reference(a, b, m, n, k), what):
        break
