def by_launches(rod, steps):
    n = len(rod)
    now, next = buffer(rod, "i32"), buffer([0] * n, "i32")
    for _ in range(steps):
        kernel("one_step").launch((n + 63) // 64, 64, args = [now, next, n])
        now, next = next, now
    return now.read()

def by_one_kernel(rod, steps):
    n = len(rod)
    now, next = buffer(rod, "i32"), buffer([0] * n, "i32")
    kernel("all_steps").launch(3, 32, args = [now, next, n, steps], cooperative = True)
    return (next if steps % 2 else now).read()

def reference(rod, steps):
    for _ in range(steps):
        inner = [(a + 2 * b + c) // 4 for a, b, c in zip(rod, rod[1:], rod[2:])]
        rod = rod[:1] + inner + rod[-1:]
    return rod

hot_spot = [0] * 18 + [1000] * 4 + [0] * 18
plot(by_launches(hot_spot, 8), "After 8 launches")
plot(by_one_kernel(hot_spot, 8), "After one launch of 8 steps")

for n, steps in [(40, 1), (96, 4), (rand_ints(1, 200, 300)[0], 5)]:
    rod = rand_ints(n, 0, 1000)
    what = "the rod of %d cells after %d steps" % (n, steps)
    if not expect(by_one_kernel(rod, steps), reference(rod, steps), what):
        break
