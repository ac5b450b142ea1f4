PARTIES, VOTES, TOTALS, UNTOUCHED = 8, 0, 2048, 0xdeadbeef

p = program("election")

def count(votes):
    n = len(votes)
    p.write(VOTES, votes + [0])  # the last is not a vote
    p.write(TOTALS, [UNTOUCHED] * (PARTIES + 1))
    p.call(arg = n)
    totals = p.read(TOTALS, PARTIES + 1)
    want = [len([v for v in votes if v == party]) for party in range(PARTIES)]
    expect(totals, want + [UNTOUCHED], "the totals, with n = %d" % n, input = votes)
    return totals[:PARTIES]

print("votes ", [2, 0, 2, 3, 2, 0])
print("totals", count([2, 0, 2, 3, 2, 0]))

for n in [65, 64, 63, 1, 0] + rand_ints(1, 130, 400):
    count(rand_ints(n, 0, PARTIES))
