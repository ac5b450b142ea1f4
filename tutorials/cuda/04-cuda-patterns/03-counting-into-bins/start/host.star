def histogram(values, blocks, threads):
    pixels, bins = buffer(values, "u8"), buffer([0] * 64, "i32")
    kernel("histogram").launch(blocks, threads, args = [pixels, bins, len(values)])
    return bins.read()

def reference(values):
    bins = [0] * 64
    for value in values:
        bins[value // 4] += 1
    return bins

print("the first bins:", histogram([1, 9, 10, 8, 11, 13, 2, 9], 2, 4)[:4])

sky = rand_ints(800, 200, 212)
for values, blocks, threads in [([255], 1, 32), (sky + rand_ints(800, 0, 256), 3, 96),
                                (rand_ints(500, 0, 256), 2, 32)]:
    bins = histogram(values, blocks, threads)
    if blocks == 3:
        plot(bins, "Pixels in each bin, from dark to bright")
    if not expect(bins, reference(values), "the bins of %d pixels" % len(values)):
        break
