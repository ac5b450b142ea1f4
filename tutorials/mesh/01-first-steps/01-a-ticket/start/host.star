p = program("square")

print("7 squared is", p.call(arg = 7))

numbers = [0, 1, 65535] + rand_ints(5, 2, 1000)
answers = [p.call(arg = n) for n in numbers]
expect(answers, [n * n for n in numbers], "the answers", input = numbers)
