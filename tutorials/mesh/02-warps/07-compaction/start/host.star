p = program("pack")
IN, OUT = 0, 128
BLANK = 9999

def pack(numbers):
    """Returns the count, and the output with one more cell than it can need."""
    n = len(numbers)
    p.write(IN, numbers + [BLANK] * (32 - n))
    p.write(OUT, [BLANK] * (n + 1))
    return p.call(arg = n), p.read(OUT, n + 1)

def test(numbers):
    n = len(numbers)
    kept = [x for x in numbers if x != 0]
    count, output = pack(numbers)
    if not expect(output, kept + [BLANK] * (n + 1 - len(kept)),
                  "the output, with n = %d" % n, input = numbers):
        return False
    return expect(count, len(kept), "the count, with n = %d" % n, input = numbers)

def half_zeros(n):
    return [x * coin for x, coin in zip(rand_ints(n, 1, 1000), rand_ints(n, 0, 2))]

example = [0, 7, 0, 0, 4, 9, 0, 2]
count, output = pack(example)
print(example, "becomes", output[:8], "with a count of", count)

sizes = [0, 1, 31, 32] + rand_ints(1, 9, 31)
none_kept, all_kept = [0] * 32, rand_ints(32, 1, 1000)
for numbers in [example, none_kept, all_kept] + [half_zeros(n) for n in sizes]:
    if not test(numbers):
        break
