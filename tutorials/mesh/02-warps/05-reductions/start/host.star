p = program("total")
AFTER = [9999] * 32  # Other data, which must not be added.

def total(numbers):
    p.write(0, numbers + AFTER)
    return p.call(arg = len(numbers))

example = [3, 1, 4, 1, 5, 9, 2, 6]
print("the total of", example, "is", total(example))

sizes = [0, 1, 17, 31, 32, 33] + rand_ints(1, 65, 200)
for numbers in [example] + [rand_ints(n, 1, 1000) for n in sizes]:
    if not expect(total(numbers), sum(numbers),
                  "the total, with n = %d" % len(numbers), input = numbers):
        break
