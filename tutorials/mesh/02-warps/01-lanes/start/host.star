p = program("table")
ROWS = p.warps
BLANK = 9999
AFTER = [BLANK] * 32  # Other data, which must not change.

def table(n):
    p.write(0, [BLANK] * (ROWS * n) + AFTER)
    p.call(arg = n)
    return p.read(0, ROWS * n + len(AFTER))

cells = table(5)
for row in range(ROWS):
    print("row %d:" % row, cells[5 * row:5 * row + 5])

for n in [5, 0, 1, 31, 32] + rand_ints(1, 6, 31):
    want = [(row + 1) * (column + 1)
            for row in range(ROWS) for column in range(n)] + AFTER
    if not expect(table(n), want, "the table, with n = %d" % n):
        break
