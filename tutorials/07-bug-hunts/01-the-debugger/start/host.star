p = program("league")
POINTS, TABLE, UNTOUCHED = 0, 512, 9999

def league(points):
    n = len(points)
    p.write(POINTS, points)
    p.write(TABLE, [UNTOUCHED] * (n + 1))
    p.call(arg = n)
    table = p.read(TABLE, n + 1)
    want = sorted(range(n), key = lambda team: (-points[team], team))
    expect(table, want + [UNTOUCHED], "the table, with n = %d" % n, input = points)
    return table[:n]

print("points", [4, 9, 6, 1, 6])
print("table ", league([4, 9, 6, 1, 6]))

for n in [0, 1, 32, 33, 64] + rand_ints(1, 34, 64):
    league(rand_ints(n, 0, 30))
