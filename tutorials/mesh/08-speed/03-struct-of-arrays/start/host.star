p = program("sparks")
LOAD, MOVE, SAVE = 10, 11, 12
LIST, SPARKS, MOVES = 0, 128, 16

# Each spark is x, y, dx and dy.
sparks = [[10, 20, 1, 2]] + [rand_ints(4, 1, 1000) for _ in range(SPARKS - 1)]
p.write(LIST, [field for spark in sparks for field in spark])
p.call(LOAD)
for _ in range(MOVES):
    p.call(MOVE)
p.call(SAVE)

words = p.read(LIST, 4 * SPARKS)
got = [words[i:i + 4] for i in range(0, len(words), 4)]
print("after", MOVES, "moves, the spark", sparks[0], "is", got[0])
want = [[x + MOVES * dx, y + MOVES * dy, dx, dy] for x, y, dx, dy in sparks]
expect(got, want, "the sparks", input = sparks)
