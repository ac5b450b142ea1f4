for n in [3, 128, rand_ints(1, 70, 128)[0]]:
    receipts = rand_ints(n, 1, 1000)
    amounts, total = buffer(receipts, "i32"), buffer([-1], "i32")
    kernel("add_up").launch(1, 128, args = [amounts, total, n])
    print(n, "receipts come to", total.read()[0])
    if not expect(total.read()[0], sum(receipts), "the total of %d" % n):
        break
