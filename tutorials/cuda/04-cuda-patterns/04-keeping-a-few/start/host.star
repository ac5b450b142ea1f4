def keep_above(values, limit):
    n = len(values)
    data, kept = buffer(values, "i32"), buffer([-1] * n, "i32")
    count = buffer([0], "i32")
    blocks = (n + 63) // 64
    kernel("keep_above").launch(blocks, 64, args = [data, kept, count, n, limit])
    return kept.read()[:count.read()[0]]

print("kept:", keep_above([2, 8, 3, 9, 7, 1, 4, 6], 5))

for n, limit in [(20, 60), (300, 50), (40, 100), (rand_ints(1, 70, 200)[0], -1)]:
    values = rand_ints(n, 0, 100)
    want = sorted([value for value in values if value > limit])
    if not expect(sorted(keep_above(values, limit)), want, "the kept, once sorted"):
        break
