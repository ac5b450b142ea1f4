p = program("passes")
PASS = 50
AFTER = [9999] * 32  # Other data, which must not be counted.

def passes(marks):
    p.write(0, marks + AFTER)
    return p.call(arg = len(marks))

example = [72, 31, 50, 90, 12]
print("passes among", example, "=", passes(example))

sizes = [0, 1, 31, 32] + rand_ints(2, 2, 31)
for marks in [example, [49], [100] * 32] + [rand_ints(n, 0, 101) for n in sizes]:
    want = len([mark for mark in marks if mark >= PASS])
    if not expect(passes(marks), want,
                  "the passes, with n = %d" % len(marks), input = marks):
        break
