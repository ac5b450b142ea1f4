for n in [32, 128]:
    tons, metres = rand_ints(n, 1, 30), rand_ints(n, 0, 200)
    masses, places = buffer(tons, "i32"), buffer(metres, "i32")
    offsets = buffer([-999] * n, "i32")
    kernel("balance").launch(1, n, args = [masses, places, offsets])
    point = sum([m * p for m, p in zip(tons, metres)]) // sum(tons)
    print(n, "crates balance at", metres[0] - offsets.read()[0])
    if not expect(offsets.read(), [p - point for p in metres], "the offsets"):
        break
