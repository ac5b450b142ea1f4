total = buffer([0], "i32")
for n in [40, 40, 300]:
    counts = rand_ints(n, 0, 200)
    gates = buffer(counts, "i32")
    kernel("begin_day").launch(1, 1, args = [total])
    kernel("count_visitors").launch((n + 63) // 64, 64, args = [gates, total, n])
    print(total.read()[0], "visitors at", n, "gates")
    if not expect(total.read()[0], sum(counts), "the visitors at %d gates" % n):
        break
