def convert(degrees, threads):
    celsius = buffer(degrees, "f32")
    fahrenheit = buffer([-1] * len(degrees), "f32")
    kernel("convert").launch(grid = len(degrees) // threads, block = threads,
                             args = [celsius, fahrenheit])
    return fahrenheit.read()

print("in Fahrenheit:", [round(f) for f in convert(range(0, 60, 5), 4)])

for blocks, threads in [(3, 4), (1, 16), (5, 128), rand_ints(2, 6, 20)]:
    degrees = rand_ints(blocks * threads, -40, 100)
    want = [c * 1.8 + 32 for c in degrees]
    what = "the temperatures, with <<<%d, %d>>>" % (blocks, threads)
    if not expect(convert(degrees, threads), want, what, abs = 0.001, input = degrees):
        break
