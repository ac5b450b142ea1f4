p = program("triple")
NUMBERS, DONE_BY = 0, 1024
BLANK = 9999
AFTER = [BLANK] * 32  # Other data, which must not change.

def triple(numbers):
    p.write(NUMBERS, numbers + AFTER)
    p.write(DONE_BY, [BLANK] * len(numbers))
    p.call(arg = len(numbers))

def test(numbers):
    n = len(numbers)
    triple(numbers)
    got, want = p.read(NUMBERS, n + len(AFTER)), [3 * x for x in numbers] + AFTER
    if not expect(got, want, "the numbers, with n = %d" % n, input = numbers + AFTER):
        return False
    return expect(p.read(DONE_BY, n), [i % 32 for i in range(n)],
                  "the thread that took each index, with n = %d" % n)

triple([1] * 40)
print("40 ones, tripled:", p.read(NUMBERS, 40))
print("by thread:", p.read(DONE_BY, 40))

for n in [40, 0, 1, 31, 32, 33, 64] + rand_ints(1, 100, 200):
    if not test(rand_ints(n, 1, 1000)):
        break
