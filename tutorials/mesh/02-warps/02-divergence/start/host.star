p = program("paths")
NUMBERS, PATH, WARP = 0, 512, 1024
AFTER = [9999] * 4  # Other data, which must not change.

def work(numbers):
    p.write(NUMBERS, numbers + AFTER)
    p.write(WARP, [9999] * len(numbers))
    p.call(arg = len(numbers))
    return p.read(NUMBERS, len(numbers) + len(AFTER))

def paths(warp, n):
    """The paths that a warp's lanes took in the last ticket."""
    taken = zip(p.read(WARP, n), p.read(PATH, n))
    return [name for path, name in enumerate(["if", "else"]) if (warp, path) in taken]

def test(numbers):
    n = len(numbers)
    want = [x * x if i % 2 == 0 else x + 100 for i, x in enumerate(numbers)] + AFTER
    if not expect(work(numbers), want,
                  "the numbers, with n = %d" % n, input = numbers + AFTER):
        return False
    return n < 2 or expect([len(paths(warp, n)) for warp in range(2)], [1, 1],
                           "how many paths each warp takes, with n = %d" % n)

example = [3, 1, 4, 1, 5, 9, 2, 6]
print(example, "becomes", work(example)[:8])
work(example * 8)
for warp in range(2):
    print("with 64 numbers, warp %d took:" % warp, " and ".join(paths(warp, 64)))

for n in [64, 0, 1, 31, 32, 33, 63] + rand_ints(1, 2, 63):
    if not test(rand_ints(n, 2, 1000)):
        break
