p = program("shop")
OP_RAISE, OP_PRICE = 10, 11
PARAM = 5

p.call(op = OP_RAISE, arg = 2)
print("after a rise of 2, item 2 costs", p.call(op = OP_PRICE, arg = 2))

def test(prices):
    for item in [2, 0, 31] + rand_ints(2, 3, 31):
        if not expect(p.call(op = OP_PRICE, arg = item), prices[item],
                      "the price of item %d" % item):
            return False
    for op in [0, 9, 12] + rand_ints(1, 13, 200):
        if not expect(p.call(op = op, arg = 1), R_BAD_OP,
                      "the answer to an unknown op, %d" % op):
            return False
    return expect(p.read(0, 32), prices, "the prices in the view")

if test([PARAM * (item + 1) + 2 for item in range(32)]):
    # The host can change the prices too.
    prices, rise = rand_ints(32, 1, 1000), rand_ints(1, 1, 100)[0]
    p.write(0, prices)
    p.call(op = OP_RAISE, arg = rise)
    test([price + rise for price in prices])
