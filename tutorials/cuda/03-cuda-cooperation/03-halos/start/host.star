def window_sums(values):
    n = len(values)
    data, out = buffer(values, "i32"), buffer([-1] * n, "i32")
    kernel("window_sums").launch((n + 31) // 32, 32, args = [data, out, n])
    return out.read()

print(window_sums([0] * 10 + [1] + [0] * 20 + [5] + [0] * 8))

for n in [40, 2, 64, rand_ints(1, 200, 400)[0]]:
    values = rand_ints(n, 0, 100)
    want = [sum(values[max(i - 3, 0):i + 4]) for i in range(n)]
    if not expect(window_sums(values), want, "the sums of %d elements" % n):
        break
