OP_PAY, OP_PACK = 10, 11
PAID, PACKED, SHIPPED, ORDERS = 0, 1024, 2048, 128

p = program("shop")

# Pays for the first `paid` orders and packs the first `packed`.
def day(paid, packed, at_once = True):
    for array in [PAID, PACKED, SHIPPED]:
        p.write(array, [0] * ORDERS)
    paying = p.publish(OP_PAY, paid)
    if not at_once:
        p.wait(paying)
    p.call(OP_PACK, packed)
    p.wait(paying)
    shipped = p.read(SHIPPED, ORDERS)
    print(paid, "paid,", packed, "packed,", sum(shipped), "shipped")
    want = [1 if order < min(paid, packed) else 0 for order in range(ORDERS)]
    expect(shipped, want,
           "the orders shipped, with %d paid and %d packed" % (paid, packed))

day(3, 2, at_once = False)
day(2, 3, at_once = False)

for n in [0, 1, 31, 32, 33]:
    day(n, n)
for _ in range(4):
    paid, packed = rand_ints(2, 40, ORDERS)
    day(paid, packed)
