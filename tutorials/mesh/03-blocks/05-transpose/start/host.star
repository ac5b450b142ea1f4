p = program("transpose")
SHAPE, IN, OUT = 0, 64, 2048
TILE, UNTOUCHED = 8, 9999

def tiles(n):
    return (n + TILE - 1) // TILE

def transpose(words, rows, cols):
    p.write(SHAPE, [rows, cols])
    p.write(IN, words)
    p.write(OUT, [UNTOUCHED] * (len(words) + 1))
    for tile in range(tiles(rows) * tiles(cols)):
        p.call(arg = tile)
    return p.read(OUT, len(words) + 1)

out = transpose([1, 2, 3, 4, 5, 6, 7, 8], 2, 4)
print("[1, 2, 3, 4] over [5, 6, 7, 8] gives the rows",
      [out[i:i + 2] for i in range(0, 8, 2)])

for rows, cols in [(1, 1), (8, 8), (7, 9), (9, 7), (17, 2), rand_ints(2, 10, 17)]:
    words = rand_ints(rows * cols, 0, 1000)
    want = [words[row * cols + col] for col in range(cols) for row in range(rows)]
    what = "the transpose of a %d by %d matrix" % (rows, cols)
    if not expect(transpose(words, rows, cols), want + [UNTOUCHED], what,
                  input = words):
        break
