LETTERS = "abcdefghijklmnopqrstuvwxyz"
p = program("mirror")

print("stop gives", p.request("stop"))

for n in [1, 0, 63, 64, 65, 200] + rand_ints(1, 2, 40):
    text = "".join([LETTERS[i] for i in rand_ints(n, 0, 26)])
    if not expect(p.request(text), text[::-1],
                  "the response, with n = %d" % n, input = text):
        break
