def add(xs, ys):
    n = len(xs)
    a = buffer(xs, "f32")
    b = buffer(ys, "f32")
    c = buffer([-1] * n, "f32")
    kernel("add").launch(1, n, args = [a, b, c, n])
    return c.read()

print("the sums:", add([1, 2, 3, 4, 5, 6], [10, 20, 30, 40, 50, 60]))

for n in [6, 1, 64] + rand_ints(1, 20, 60):
    xs, ys = rand_ints(n, -100, 100), rand_ints(n, -100, 100)
    want = [x + y for x, y in zip(xs, ys)]
    if not expect(add(xs, ys), want, "the sums, with n = %d" % n, input = zip(xs, ys)):
        break
