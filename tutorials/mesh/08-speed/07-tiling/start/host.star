p = program("nearest")
HOUSE, OUT, STOP = 0, 512, 1024
HOUSES, STOPS = 128, 384

# The example is the start of the road. The other houses and stops lie beyond it,
# in no order.
houses = [12, 47] + rand_ints(HOUSES - 2, 1000, 1000000)
stops = [50, 10, 30] + rand_ints(STOPS - 3, 1000, 1000000)

# These houses stand next to the first and the last stop of a tile,
# so that none can be left out.
for house, stop in enumerate([127, 128, 255, 256, 383]):
    houses[2 + house] = stops[stop] + 1

p.write(HOUSE, houses)
p.write(STOP, stops)
p.call()
got = p.read(OUT, HOUSES)
print("with stops at", stops[:3], "the houses at", houses[:2], "have", got[:2],
      "to walk")
expect(got, [min([abs(house - stop) for stop in stops]) for house in houses],
       "the distances", input = houses)
