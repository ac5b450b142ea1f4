p = program("ranking")
COUNT, SCORES = 4, 8

def rank(scores):
    p.write(COUNT, [0] * 33)
    for ticket in [p.publish(arg = score) for score in scores]:
        p.wait(ticket)
    return p.read(SCORES, p.read(COUNT, 1)[0])

print("[30, 10, 40, 20] in order is", rank([30, 10, 40, 20]))

for n in [1, 5, 32] + rand_ints(1, 20, 32):
    scores = rand_ints(n, 1, 1000)
    if not expect(rank(scores), sorted(scores), "the list, with n = %d" % n):
        break
