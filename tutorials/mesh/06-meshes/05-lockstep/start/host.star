IN, OUT = 16, 256
systems = [program("sum", k) for k in range(3)]

def add_up(lists):
    n = len(lists[0])
    for p, numbers in zip(systems, lists):
        p.write(IN, numbers)

    # Publish to all before waiting for any.
    for p, ticket in [(p, p.publish(OP_TASK, n)) for p in systems]:
        p.wait(ticket)
    want = [sum(column) for column in zip(*lists)]
    for k, p in enumerate(systems):
        what = "the totals of system %d, with n = %d" % (k, n)
        if not expect(p.read(OUT, n), want, what):
            return False
    return True

ok = add_up([[1, 10], [2, 20], [3, 30]])
print("[1, 10], [2, 20] and [3, 30] give", [p.read(OUT, 2) for p in systems])

for n in [0, 1] + rand_ints(1, 8, 16):
    ok = ok and add_up([rand_ints(n, 1, 1000) for _ in systems])
