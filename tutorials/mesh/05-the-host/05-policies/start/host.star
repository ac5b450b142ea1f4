WIDTH, HEIGHT = 32, 8
p = program("scroll")
image(p, 0, WIDTH, HEIGHT, "gray8")

def moved(row, by):
    return [row[(x - by) % WIDTH] for x in range(WIDTH)]

def play(rows, ms):
    p.write(0, [pixel for row in rows for pixel in row], "u8")
    before = p.counter("batches")
    p.start()
    sleep(ms)
    p.stop()
    n = p.counter("batches") - before
    for y, row in enumerate(rows):
        if not expect(p.read(WIDTH * y, WIDTH, "u8"), moved(row, n * (y + 1)),
                      "row %d, after batch %d" % (y, n)):
            return False
    return expect(n > 0, True, "the batches are counted")

# One ticket by hand.
ramp = [8 * x for x in range(WIDTH)]
p.write(0, ramp * HEIGHT, "u8")
p.call(arg = 1)
print("row 1 began", ramp[:4], "and after one ticket begins", p.read(WIDTH, 4, "u8"))
ok = expect(p.read(0, WIDTH * HEIGHT, "u8"), ramp + moved(ramp, 2) + ramp * 6,
            "the picture, after a ticket with arg = 1")

for ms in [50] + rand_ints(1, 150, 450):
    ok = ok and play([rand_ints(WIDTH, 0, 256) for _ in range(HEIGHT)], ms)

if ok:
    p.write(0, ramp * HEIGHT, "u8")
    p.start()
