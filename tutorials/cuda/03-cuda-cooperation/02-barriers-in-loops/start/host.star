def evolve(cells, rounds):
    ring = buffer(cells, "i32")
    kernel("evolve").launch(1, 128, args = [ring, len(cells), rounds])
    return ring.read()

def reference(cells, rounds):
    for _ in range(rounds):
        cells = [cells[i - 1] ^ cells[(i + 1) % len(cells)] for i in range(len(cells))]
    return cells

for rounds in range(1, 8):
    row = evolve([0] * 8 + [1] + [0] * 8, rounds)
    print("".join(["#" if cell else "." for cell in row]))

for n, rounds in [(17, 2), (128, 5), (3, 0), (rand_ints(1, 40, 128)[0], 9)]:
    cells = rand_ints(n, 0, 2)
    what = "%d cells after %d rounds" % (n, rounds)
    if not expect(evolve(cells, rounds), reference(cells, rounds), what):
        break
