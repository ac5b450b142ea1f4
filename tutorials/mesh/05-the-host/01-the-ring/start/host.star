PUT, TAKE = 10, 11
HEAD, TAIL, OUT = 0, 4, 64
p = program("ring")

def check(numbers):
    n = len(numbers)
    head, tail = p.read(HEAD, 2)
    return (expect(p.read(OUT, n), numbers, "the numbers taken, with n = %d" % n) and
            expect(head, tail, "the head, once all are taken"))

# First one side, and then the other.
for x in [70, 80, 90]:
    p.call(PUT, x)
p.call(TAKE, 3)
print("put [70, 80, 90], took", p.read(OUT, 3))
ok = check([70, 80, 90])

# The ring is full, and a fifth PUT waits for the cell that one take frees.
if ok:
    numbers = rand_ints(5, 1, 1000)
    for x in numbers[:4]:
        p.call(PUT, x)
    fifth = p.publish(PUT, numbers[4])
    p.call(TAKE, 1)
    ok = expect(p.read(OUT, 1), numbers[:1], "the number taken from a full ring")
    p.wait(fifth)
    p.call(TAKE, 4)
    ok = ok and check(numbers[1:])

# Both at once: one node runs the TAKE ticket, so the other gets every PUT.
for n in [0, 1] + rand_ints(1, 55, 65):
    if not ok:
        break
    numbers = rand_ints(n, 1, 1000)
    p.write(OUT, [0] * n)
    for ticket in [p.publish(TAKE, n)] + [p.publish(PUT, x) for x in numbers]:
        p.wait(ticket)
    ok = check(numbers)
