p = program("totals")
SCORES, TOTALS, PLAYERS = 0, 256, 64

def play(round, scores):
    p.write(SCORES, scores)
    p.write(TOTALS, [9999] * PLAYERS)
    p.call(arg = round)
    return p.read(TOTALS, PLAYERS)

for round, scores in enumerate([[3, 1, 4], [5, 0, 2]]):
    print("round", round, "scores", scores, "totals", play(round, scores + [0] * 61)[:3])

for rounds in [3, 1, 5]:
    want = [0] * PLAYERS
    for round in range(rounds):
        scores = rand_ints(PLAYERS, 1, 100)
        want = [total + score for total, score in zip(want, scores)]
        expect(play(round, scores), want, "the totals after round %d" % round, input = scores)
