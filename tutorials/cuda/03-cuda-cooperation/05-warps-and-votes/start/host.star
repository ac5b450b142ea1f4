def frost(days):
    n = len(days)
    degrees, words = buffer(days, "i32"), buffer([0xeeeeeeee] * ((n + 31) // 32))
    kernel("frost").launch((n + 63) // 64, 64, args = [degrees, words, n])
    return words.read()

def word_of(days):
    return sum([1 << k for k, day in enumerate(days) if day < 0])

print(sprintf("the word: %x", frost([-1, 3, 9, 0, 1, -5, -2, 4])[0]))

for n in [8, 32, 65, 256, rand_ints(1, 300, 400)[0]]:
    days = rand_ints(n, -10, 10)
    want = [word_of(days[i:i + 32]) for i in range(0, n, 32)]
    if not expect(frost(days), want, "the words of %d days" % n):
        break
