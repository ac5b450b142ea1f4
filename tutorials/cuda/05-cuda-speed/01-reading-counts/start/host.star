n = 1024
for name in ["in_stretches", "in_turns"]:
    # One spare float at the end leaves room to try things.
    values = rand_floats(n + 1)
    source, out = buffer(values, "f32"), buffer([0] * (n + 1), "f32")
    kernel(name).launch(1, n // 8, args = [source, out])
    copied = [i for i, x in enumerate(out.read()) if x == values[i]]
    print(name, "copied", len(copied), "floats")
