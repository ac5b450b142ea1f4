load("reference.star", "logits_of")

# These follow model.h.
ALPHABET = " abcdefghijklmnopqrstuvwxyz.,'?-"
VOCAB, CONTEXT, HEADS = 32, 24, 4
WEIGHTS = "embedding position query key value output up down unembedding".split()
LOGITS = 192
ATTENTION = LOGITS + 4 * CONTEXT * VOCAB

model = program("transformer")

# The weights go in once, as the f16 that the file has. train.py made it.
tensors = read_file("model.safetensors")
offset = 0
for name in WEIGHTS:
    model.write_scratch(offset, tensors[name])
    offset += 2 * len(tensors[name])

# The pictures have a row for each letter. The first shows which earlier letters
# the four heads look at, and the second the scores for the letter to come.
image(model, ATTENTION, HEADS * CONTEXT, CONTEXT, "f32")
image(model, LOGITS, VOCAB, CONTEXT, "f32")

def ask(prompt):
    """Returns the answer's text and its logits, which it holds to the reference."""
    answer = model.request(prompt)
    print(prompt, "->", answer)
    text = answer.split(" (")[0]
    got = model.read(LOGITS, len(text) * VOCAB, "f32")
    tokens = [ALPHABET.index(letter) for letter in text.elems()]
    want = logits_of(tensors, HEADS, tokens)
    expect(got, [x for row in want for x in row], "the logits of " + text, abs = 1e-3)
    return text, got

text, logits = ask("t")
write_file("logits.npy", logits, shape = (len(text), VOCAB))
expect(text, "thursday friday", "it has learnt the days")

# Another program takes over between two requests. The weights and the counters stay.
model.upgrade("upgrades/sampling.c")
ask("t")
expect(model.counter("requests"), 2)

print("Keep it up, and send it the start of a number, a day, a planet or a colour. Reset would wipe its weights.")
