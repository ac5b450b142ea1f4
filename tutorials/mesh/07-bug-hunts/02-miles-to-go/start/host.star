LEGS, TO_GO, UNTOUCHED = 0, 1024, 0xdeadbeef

p = program("route")

def route(legs):
    n = len(legs)
    p.write(LEGS, legs + [UNTOUCHED])
    p.write(TO_GO, [UNTOUCHED] * (n + 1))
    whole = p.call(arg = n)
    to_go = p.read(TO_GO, n + 1)
    want = [sum(legs[i:]) for i in range(n)]
    expect(to_go, want + [UNTOUCHED],
           "the miles to go, with n = %d" % n, input = legs + [UNTOUCHED])
    expect(whole, sum(legs), "the whole route, with n = %d" % n, input = legs)
    return to_go[:n]

print("legs ", [5, 1, 2, 4, 3])
print("to go", route([5, 1, 2, 4, 3]))

for n in [0, 1, 31, 32, 33] + rand_ints(1, 65, 200):
    route(rand_ints(n, 1, 1000))
