p = program("histogram")
OUT, IN = 0, 64
BINS, UNTOUCHED = 8, 9999

def histogram(values):
    p.write(IN, values + [0])
    p.write(OUT, [UNTOUCHED] * (BINS + 1))
    p.call(arg = len(values))
    return p.read(OUT, BINS + 1)

example = [1, 0, 3, 3, 1, 3, 1, 3, 2]
counts = histogram(example)[:BINS]
print(example, "has the counts", counts)
plot(counts, "How often each value occurs")

sizes = [0, 1, 63, 64, 65] + rand_ints(1, 200, 400)
for values in [rand_ints(n, 0, BINS) for n in sizes] + [[7] * 300]:
    want = [len([v for v in values if v == bin]) for bin in range(BINS)]
    if not expect(histogram(values), want + [UNTOUCHED],
                  "the counts, with n = %d" % len(values), input = values):
        break
