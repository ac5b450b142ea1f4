WIDTH, HEIGHT = 48, 32
CELLS = WIDTH * HEIGHT
WORLD, PEN = 4 * CELLS, 5 * CELLS
AIR, WATER, SAND, WALL = 0, 1, 2, 3
OP_KEYS, OP_SETTLE, OP_SWEEP = 10, 11, 12
LEFT, UP, RIGHT, DOWN = "\x11", "\x12", "\x13", "\x14"

p = program("sandpit")
image(p, 0, WIDTH, HEIGHT)

def with_rim(world):
    for x in range(WIDTH):
        world[x], world[CELLS - 1 - x] = WALL, WALL
    for i in range(0, CELLS, WIDTH):
        world[i], world[i + WIDTH - 1] = WALL, WALL
    return world

def settled(square):
    s = list(square)
    for upper, lower in [(0, 2), (1, 3), (0, 3), (1, 2)]:
        if s[upper] != WALL and s[upper] > s[lower]:
            s[upper], s[lower] = s[lower], s[upper]
    if sorted(s[:2]) == [AIR, WATER]:
        s[0], s[1] = s[1], s[0]
    return s

SQUARES = [[i >> 6, i >> 4 & 3, i >> 2 & 3, i & 3] for i in range(256)]
SETTLED = [settled(square) for square in SQUARES]

def sweep(w, x0, y0):
    for y in range(y0, HEIGHT - 1, 2):
        for a in range(y * WIDTH + x0, (y + 1) * WIDTH - 1, 2):
            c = a + WIDTH
            square = w[a] << 6 | w[a + 1] << 4 | w[c] << 2 | w[c + 1]
            w[a], w[a + 1], w[c], w[c + 1] = SETTLED[square]

def world_is(want, what):
    got = p.read(WORLD, CELLS, "u8")
    if got == want:
        return expect(True, True, what)
    i = [i for i in range(CELLS) if got[i] != want[i]][0]
    return expect(got[i], want[i],
                  "%s, the cell at (%d, %d)" % (what, i % WIDTH, i // WIDTH))

def step_1():
    x, y = [2 * k + 1 for k in rand_ints(2, 2, 12)]
    for start, keys, want in [
        ([9, 9], RIGHT + RIGHT + DOWN, [13, 11]),
        ([x, y], LEFT + LEFT + UP + "?", [x - 4, y - 2]),
        ([3, 3], 2 * LEFT + 2 * UP, [1, 1]),
        ([43, 27], 2 * RIGHT + 2 * DOWN, [45, 29]),
    ]:
        p.write(PEN, start + [SAND, 0])
        p.input(keys)
        p.call(OP_KEYS)
        typed = keys.replace(LEFT, "left ").replace(UP, "up ")
        typed = typed.replace(RIGHT, "right ").replace(DOWN, "down ").strip()
        if start == [9, 9]:
            print("from", start, "the keys", typed, "lead to", p.read(PEN, 2))
        if not expect(p.read(PEN, 2, "i32"), want,
                      "step 1, the pen after %s from %s" % (typed, start)):
            return False
    return True

# Every square that there can be.
def step_2():
    p.write(WORLD, [cell for square in SQUARES for cell in square], "u8")
    p.call(OP_SETTLE, 256)
    got = p.read(WORLD, 1024, "u8")
    for i, square in enumerate(SQUARES):
        if got[4 * i:4 * i + 4] != SETTLED[i]:
            return expect(str(got[4 * i:4 * i + 4]), str(SETTLED[i]),
                          "step 2, the square a, b, c, d = %s" % square)
    return True

# With no rim, so that a square too many or too few shows.
def step_3():
    world = rand_ints(CELLS, 0, 4)
    p.write(WORLD, world, "u8")
    for x0, y0 in [(0, 0), (1, 1)]:
        p.call(OP_SWEEP, x0 + 2 * y0)
        sweep(world, x0, y0)
        if not world_is(world, "step 3, after a sweep from (%d, %d)" % (x0, y0)):
            return False
    return True

def step_4():
    world = with_rim([max(0, k) for k in rand_ints(CELLS, -3, 4)])
    p.write(WORLD, world, "u8")
    p.write(PEN, [9, 9, SAND, 0])
    p.input("x" + RIGHT + " ")
    p.call()
    for i in [0, 1, WIDTH, WIDTH + 1]:
        world[9 * WIDTH + 11 + i] = WALL
    for x0, y0 in [(0, 0), (1, 1), (1, 0), (0, 1)]:
        sweep(world, x0, y0)
    return world_is(world, "step 4, after a frame")

for number, step in enumerate([step_1, step_2, step_3, step_4], 1):
    if not step():
        break
    print("step", number, "works")

# A ramp and a bowl to play with.
world = with_rim([AIR] * CELLS)
for x, y in ([(9 + k, 8 + k + thick) for k in range(8) for thick in range(2)] +
             [(x, y) for x in range(15, 33) for y in [23, 24]] +
             [(x, y) for x in [15, 16, 31, 32] for y in range(19, 23)]):
    world[y * WIDTH + x] = WALL
p.write(WORLD, world, "u8")
p.write(PEN, [11, 3, SAND, 1])
print("Click the picture. Arrows move the pen, and space turns it off or on.")
print("s: sand   w: water   x: wall   e: eraser")
p.start()
