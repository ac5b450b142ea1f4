p = program("mix")
VOICE, MUSIC, OUT, UNTOUCHED = 0, 4096, 8192, 9999

def mix(voice, music):
    n = len(voice)
    p.write(VOICE, voice)
    p.write(MUSIC, music)
    p.write(OUT, [UNTOUCHED] * (n + 1))
    p.call(arg = n)
    got = p.read(OUT, n + 1)
    want = [(a + b) // 2 for a, b in zip(voice, music)]
    expect(got, want + [UNTOUCHED],
           "the mix, with n = %d" % n, input = {"voice": voice, "music": music})
    return got[:n]

print("[2, 8, 4] mixed with [6, 2, 4] is", mix([2, 8, 4], [6, 2, 4]))

# The sizes are fixed, so that the counts are too.
for n in [0, 65, 512]:
    mix(rand_ints(n, 0, 1000), rand_ints(n, 0, 1000))
