p = program("running")
AFTER = [9999] * 32  # Other data, which must not change.

def running(numbers):
    p.write(0, numbers + AFTER)
    p.call(arg = len(numbers))
    return p.read(0, len(numbers) + len(AFTER))

example = [3, 1, 4, 1, 5, 9, 2, 6]
print(example, "becomes", running(example)[:len(example)])

sizes = [0, 1, 2, 17, 31, 32] + rand_ints(1, 3, 31)
for numbers in [example] + [rand_ints(n, 1, 1000) for n in sizes]:
    n = len(numbers)
    want = [sum(numbers[:i + 1]) for i in range(n)] + AFTER
    if not expect(running(numbers), want,
                  "the running totals, with n = %d" % n, input = numbers):
        break
