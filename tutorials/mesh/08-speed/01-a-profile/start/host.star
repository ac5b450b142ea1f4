p = program("shares")
VOTES, SHARES, UNTOUCHED = 0, 4096, 9999999

def shares(votes):
    n, total = len(votes), sum(votes)
    p.write(VOTES, votes + [UNTOUCHED])
    p.write(SHARES, [UNTOUCHED] * (n + 1))
    p.call(arg = n)
    got = p.read(SHARES, n + 1)
    want = [(v * 1000000 + total // 2) // total for v in votes]
    expect(got, want + [UNTOUCHED], "the shares, with n = %d" % n, input = votes)
    return got[:n]

print("the votes [1, 4, 3] have the shares", shares([1, 4, 3]))

# The sizes are fixed, so that the counts are too.
for n in [0, 129, 1000]:
    shares(rand_ints(n, 1, 1000))
