def table(threads, factor):
    out = buffer([-1] * threads, "i32")
    kernel("times_table").launch(1, threads, args = [out, factor])
    return out.read()

print("the table:", table(8, 7))

for threads, factor in [(8, 7), (32, -3), (100, 0), rand_ints(2, 33, 100)]:
    want = [t * factor for t in range(threads)]
    if not expect(table(threads, factor), want, "the table of %d" % factor):
        break
