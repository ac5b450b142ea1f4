def test(values):
    n, blocks = len(values), (len(values) + 63) // 64
    readings, records = buffer(values, "i32"), buffer([-999] * blocks, "i32")
    kernel("find_records").launch(blocks, 64, args = [readings, records, n])
    print(n, "readings:", records.read())
    want = [max(values[i:i + 64]) for i in range(0, n, 64)]
    return expect(records.read(), want, "the records of %d readings" % n)

for n, low, high in [(64, 5, 35), (256, -9, 9), (100, 5, 35), (70, -30, -5)]:
    if not test(rand_ints(n, low, high)):
        break
