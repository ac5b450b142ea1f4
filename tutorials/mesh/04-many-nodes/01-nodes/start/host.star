p = program("pieces")
N, IN, PIECE = 0, 64, 100

def piece_sums(words):
    p.write(N, [len(words)])
    p.write(IN, words + [9999])
    pieces = (len(words) + PIECE - 1) // PIECE
    tickets = [p.publish(arg = piece) for piece in range(pieces)]
    return [p.wait(ticket) for ticket in tickets]

sums = piece_sums([1] * 250)
print("250 ones give the pieces", sums, "and the total", sum(sums))

for n in [1, 99, 100, 101] + rand_ints(1, 701, 900):
    words = rand_ints(n, 1, 1000)
    want = [sum(words[first:first + PIECE]) for first in range(0, n, PIECE)]
    if not expect(piece_sums(words), want, "the pieces' sums, with n = %d" % n):
        break
