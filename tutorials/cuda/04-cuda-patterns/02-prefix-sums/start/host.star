def scan(values):
    n = len(values)
    blocks = (n + 255) // 256
    data = buffer(values, "i32")
    totals, whole = buffer(blocks, "i32"), buffer(1, "i32")
    kernel("scan_blocks").launch(blocks, 256, args = [data, totals, n])
    if blocks > 1:
        kernel("scan_blocks").launch(1, 256, args = [totals, whole, blocks])
        kernel("add_totals").launch(blocks, 256, args = [data, totals, n])
    return data.read()

def reference(values):
    totals = [0]
    for value in values:
        totals.append(totals[-1] + value)
    return totals[1:]

print(scan([3, 1, 4, 1, 5, 9, 2, 6]))

for n in [8, 256, rand_ints(1, 800, 1200)[0]]:
    values = rand_ints(n, 1, 100)
    if not expect(scan(values), reference(values), "the running totals of %d" % n):
        break
