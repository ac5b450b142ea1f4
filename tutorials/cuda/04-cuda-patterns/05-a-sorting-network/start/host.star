def sort(values, blocks):
    data = buffer(values, "i32")
    kernel("sort").launch(blocks, len(values) // blocks, args = [data])
    return data.read()

print(sort([5, 2, 8, 7, 3, 6, 1, 4], 1))

for blocks, n in [(1, 8), (3, 2), (2, 64), (1, 256)]:
    values = rand_ints(blocks * n, -99, 100)
    want = [x for i in range(0, len(values), n) for x in sorted(values[i:i + n])]
    if not expect(sort(values, blocks), want, "the sorted runs of %d" % n):
        break
