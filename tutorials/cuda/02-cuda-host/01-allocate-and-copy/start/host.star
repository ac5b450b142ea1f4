def text(numbers):
    return " ".join([str(x) for x in numbers]) + "\n"

lists = [[2, 3, 4, 5], [7], rand_ints(rand_ints(1, 1025, 1100)[0], 2, 10000)]
run = run_main("".join([text([len(xs)] + xs) for xs in lists]), keep = "result:")
results = [[int(word) for word in line.split()] for line in run.lines]
print("the squares:", *results[:1])

def all_made_by(name, wanted):
    """Whether launches of that kernel left those values in their first argument."""
    launches = [op for op in run.work if op.kind == "kernel" and op.name == name]
    made = set([x for op in launches for x in op.changed(0, "i32")])
    return all([x in made for x in wanted])

want = [[x * x for x in xs] for xs in lists]
if expect(results, want, "the squares, by list and element"):
    if not all_made_by("square", sum(want, [])):
        fail("the squares are right, but the kernel did not make them all")
    for leak in run.leaks:
        fail(leak + ", is never freed")
