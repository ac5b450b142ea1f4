p = program("league")
POINTS, TABLE, UNTOUCHED = 0, 512, 9999

def league(points):
    n = len(points)
    p.write(POINTS, points)
    p.write(TABLE, [UNTOUCHED] * (n + 1))
    p.call(arg = n)
    return p.read(TABLE, n + 1)

example = [4, 9, 6, 1, 6]
print("points", example)
print("table ", league(example)[:-1])

sizes = [0, 1, 32, 33, 64] + rand_ints(1, 34, 64)
for points in [example] + [rand_ints(n, 0, 30) for n in sizes]:
    n = len(points)
    want = sorted(range(n), key = lambda team: (-points[team], team)) + [UNTOUCHED]
    if not expect(league(points), want, "the table, with n = %d" % n, input = points):
        break
