p = program("totals")
SCORES, TOTALS, PLAYERS = 0, 256, 64

def play(round, scores):
    p.write(SCORES, scores)
    p.write(TOTALS, [9999] * PLAYERS)
    p.call(arg = round)
    return p.read(TOTALS, PLAYERS)

for round, scores in enumerate([[3, 1, 4], [5, 0, 2]]):
    totals = play(round, scores + [0] * 61)
    print("round", round, "scores", scores, "totals", totals[:3])

for round in [0, 1, 2, 0, 0, 1, 2, 3, 4]:
    if round == 0:
        want = [0] * PLAYERS
    scores = rand_ints(PLAYERS, 1, 100)
    want = [total + score for total, score in zip(want, scores)]
    what = "the totals after round %d" % round
    if not expect(play(round, scores), want, what, input = scores):
        break
