p = program("tracker")
SHARED, PATH, SEEN = 0, 12, 108
MOVES, LOOKS, WRITER = 12, 16, 2

# Returns the copies that two readers took while the writer went along the path.
def track(path):
    p.write(SHARED, [0] + path[0])
    p.write(PATH, [word for position in path for word in position])
    for ticket in [p.publish(arg = role) for role in [0, 1, WRITER]]:
        p.wait(ticket)
    words = p.read(SEEN, 2 * 2 * LOOKS)
    return [words[i:i + 2] for i in range(0, len(words), 2)]

print("a reader saw", track([[x, x + 1] for x in range(10, 130, 10)])[:8])

for _ in range(3):
    path = [rand_ints(2, 1, 100000) for _ in range(MOVES)]
    mixed = [copy for copy in track(path) if copy not in path]
    if not expect(len(mixed), 0, "copies that were never a position", input = mixed):
        break

    p.call(arg = 0)
    if not expect(p.read(SEEN, 2), path[-1], "a copy after the last move"):
        break
