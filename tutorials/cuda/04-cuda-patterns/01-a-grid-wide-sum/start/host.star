def sum_all(values, blocks, threads):
    data, total = buffer(values, "i32"), buffer([0], "i32")
    kernel("sum_all").launch(blocks, threads, args = [data, total, len(values)])
    return total.read()[0]

print("1 + 2 + ... + 100 =", sum_all(range(1, 101), 2, 64))

many = rand_ints(1, 2000, 3000)[0]
for n, blocks, threads in [(5, 1, 32), (1000, 3, 96), (many, 4, 128)]:
    values = rand_ints(n, -1000, 1000)
    if not expect(sum_all(values, blocks, threads), sum(values), "the sum of %d" % n):
        break
