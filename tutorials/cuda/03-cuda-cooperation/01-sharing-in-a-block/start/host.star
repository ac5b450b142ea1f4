def reverse(words):
    length = len(words[0])
    letters = buffer([ord(c) for c in "".join(words).elems()], "i8")
    kernel("reverse").launch(len(words), length, args = [letters])
    text = "".join([chr(c & 127) for c in letters.read()])
    return [text[i:i + length] for i in range(0, len(text), length)]

def any_word(length):
    return "".join([chr(c) for c in rand_ints(length, ord("a"), ord("z") + 1)])

print(reverse(["star", "live", "doom"]))

for count, length in [(2, 8), (3, 5), (2, 128), (4, rand_ints(1, 33, 128)[0])]:
    words = [any_word(length) for _ in range(count)]
    if not expect(reverse(words), [word[::-1] for word in words], "the words"):
        break
