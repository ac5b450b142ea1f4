p = program("rain")
TOTALS, RAIN, ROWS, COLS, UNTOUCHED = 0, 256, 32, 128, 999999

# The first two rows are the example.
rows = [[1] * COLS, [2] * COLS] + [rand_ints(COLS, 1, 1000) for _ in range(ROWS - 2)]
p.write(RAIN, [word for row in rows for word in row])
p.write(TOTALS, [UNTOUCHED] * (ROWS + 1))
p.call()
got = p.read(TOTALS, ROWS + 1)
print("a row of ones and a row of twos add up to", got[:2])
expect(got, [sum(row) for row in rows] + [UNTOUCHED], "the totals")
