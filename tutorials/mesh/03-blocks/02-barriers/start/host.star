p = program("reverse")
UNTOUCHED = 9999

def reverse(words):
    p.write(0, words + [UNTOUCHED])
    p.call(arg = len(words))
    return p.read(0, len(words) + 1)

print("[1, 2, 3, 4, 5] reversed is", reverse([1, 2, 3, 4, 5])[:5])

for n in [0, 1, 31, 32, 33, 63, 64] + rand_ints(1, 34, 63):
    words = rand_ints(n, 0, 1000)
    if not expect(reverse(words), words[::-1] + [UNTOUCHED],
                  "the words, with n = %d" % n, input = words):
        break
