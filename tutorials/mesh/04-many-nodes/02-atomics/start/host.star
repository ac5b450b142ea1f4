p = program("gather")
N, COUNT, IN, OUT = 0, 4, 8, 1288
UNTOUCHED = 9999

# Returns the count, and the list with the word that follows it.
def gather(words):
    p.write(N, [len(words), 0])
    p.write(IN, words + [1])
    p.write(OUT, [UNTOUCHED] * (len(words) + 1))
    firsts = range(0, len(words), p.threads)
    for ticket in [p.publish(arg = first) for first in firsts]:
        p.wait(ticket)
    count = p.read(COUNT, 1)[0]
    return count, p.read(OUT, min(count, len(words)) + 1)

print("[4, 7, 1, 8, 5] has the odd numbers", gather([4, 7, 1, 8, 5])[1][:-1])

for n in [1, 63, 64, 65] + rand_ints(1, 257, 320):
    words = rand_ints(n, 0, 1000)
    odd = [word for word in words if word % 2 == 1]
    count, got = gather(words)
    if not expect(count, len(odd), "the count, with n = %d" % n):
        break
    what = "the list, once sorted, with n = %d" % n
    if not expect(sorted(got), sorted(odd) + [UNTOUCHED], what):
        break
