def saxpy(a, xs, ys, threads):
    n = len(xs)
    x = buffer(xs, "f32")
    y = buffer(ys, "f32")
    blocks = (n + threads - 1) // threads
    kernel("saxpy").launch(grid = blocks, block = threads, args = [n, a, x, y])
    return y.read()

print("y:", saxpy(2, range(10), [100] * 10, 4))

for n in [128, 129, 127, 1] + rand_ints(1, 400, 600):
    a, xs, ys = rand_ints(1, 2, 10)[0], rand_ints(n, 1, 100), rand_ints(n, 1, 100)
    want = [a * x + y for x, y in zip(xs, ys)]
    if not expect(saxpy(a, xs, ys, 64), want,
                  "y, with n = %d and a = %d" % (n, a), input = zip(xs, ys)):
        break
