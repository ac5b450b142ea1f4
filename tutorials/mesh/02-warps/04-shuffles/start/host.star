p = program("reverse")
AFTER = [9999] * 32  # Other data, which must not change.

def reverse(numbers):
    p.write(0, numbers + AFTER)
    p.call(arg = len(numbers))
    return p.read(0, len(numbers) + len(AFTER))

example = [10, 20, 30, 40, 50]
print(example, "becomes", reverse(example)[:len(example)])

sizes = [0, 1, 2, 17, 31, 32] + rand_ints(1, 3, 31)
for numbers in [example] + [rand_ints(n, 1, 1000) for n in sizes]:
    n = len(numbers)
    want = reversed(numbers) + AFTER
    if not expect(reverse(numbers), want,
                  "the numbers, with n = %d" % n, input = numbers):
        break
