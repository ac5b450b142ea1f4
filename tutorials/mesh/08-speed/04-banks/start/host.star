p = program("transpose")
IN, OUT, SIDE, UNTOUCHED = 0, 4096, 32, 9999

def transpose(words):
    p.write(IN, words)
    p.write(OUT, [UNTOUCHED] * (len(words) + 1))
    p.call()
    got = p.read(OUT, len(words) + 1)
    want = [words[row * SIDE + col] for col in range(SIDE) for row in range(SIDE)]
    expect(got, want + [UNTOUCHED], "the transpose", input = words)
    return got

print("the transpose of 0, 1, 2, ... starts with",
      transpose(list(range(SIDE * SIDE)))[:4])
transpose(rand_ints(SIDE * SIDE, 0, 1000))
