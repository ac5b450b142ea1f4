p = program("keys")
N, UNTOUCHED = 512, 9999

def scramble(key):
    for _ in range(300):
        key = ((key ^ key >> 13) * 1664525 + 1) & 0xffffffff
    return key

# Puts a key at each of the places. The keys are drawn from a few,
# to keep this script quick.
scrambled = {key: scramble(key) for key in rand_ints(16, 1, 1000000)}
def try_keys(places):
    words = [0] * N + [UNTOUCHED]
    want = list(words)
    for i, pick in zip(places, rand_ints(len(places), 0, len(scrambled))):
        words[i], want[i] = scrambled.items()[pick]
    p.write(0, words)
    p.call()
    expect(p.read(0, N + 1), want,
           "the words, with %d keys" % len(places), input = words)

p.write(0, [0, 7] + [0] * (N - 2))
p.call()
print("[0, 7, 0] becomes", p.read(0, 3))

# The pattern only moves by whole warps, so that the counts stay the same.
try_keys([])
for keys in [30, 32, 65]:
    shift = 32 * rand_ints(1, 0, 16)[0]
    try_keys([(shift + 197 * k) % N for k in range(keys)])
