SIDE, PEN, PICTURE = 16, 0, 16
MOVES = {"l": (-1, 0), "u": (0, -1), "r": (1, 0), "d": (0, 1)}
p = program("pen")
image(p, PICTURE, SIDE, SIDE, "gray8")

def draw(keys):
    x, y, want = 8, 8, [0] * (SIDE * SIDE)
    p.write(PEN, [x, y])
    p.write(PICTURE, want, "u8")
    for key in keys.elems():
        x, y = (x + MOVES[key][0]) % SIDE, (y + MOVES[key][1]) % SIDE
        want[SIDE * y + x] = 255
    p.input(keys)
    sleep(1)  # For this millisecond, the keys wait in the queue.
    what = ", with n = %d" % len(keys)
    return (expect(p.call(), len(keys), "the keys counted" + what, input = keys) and
            expect(p.read(PEN, 2), [x, y], "the pen's place" + what, input = keys) and
            expect(p.read(PICTURE, SIDE * SIDE, "u8"), want,
                   "the picture" + what, input = keys))

ok = draw("rrd")
print("rrd takes the pen from [8, 8] to", p.read(PEN, 2))

sizes = [0, 1, 64] + rand_ints(1, 2, 40)
walks = ["".join(["lurd"[i] for i in rand_ints(n, 0, 4)]) for n in sizes]
spiral = "".join(["rdlu"[i % 4] * (2 + i // 2 * 2) for i in range(8)])
for keys in walks + [spiral]:
    ok = ok and draw(keys)
