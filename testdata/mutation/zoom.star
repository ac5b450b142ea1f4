# A late warp reads the next frame's number only in a frame's last ticket. So the last two tickets
# of each frame draw the same band, and must agree.
WIDTH, BANDS, ROWS, BAND = 192, 18, 8, 2
zoom = program("zoom")

def draw():
    zoom.call(arg = BAND)
    return zoom.read(4 * WIDTH * ROWS * BAND, WIDTH * ROWS)

for frame in range(4):
    for _ in range(BANDS - 2):
        zoom.call(arg = 0)
    expect(draw(), draw(), "frame %d" % frame)
