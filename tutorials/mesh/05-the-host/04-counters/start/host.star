p = program("divisors")
want = {"tested": 0, "divisors": 0, "primes": 0}

def test(numbers):
    for ticket in [p.publish(OP_TASK, n) for n in numbers]:
        p.wait(ticket)
    for n in numbers:
        divisors = len([d for d in range(1, n + 1) if n % d == 0])
        want["tested"] += 1
        want["divisors"] += divisors
        want["primes"] += int(divisors == 2)
    for name in want:
        if not expect(p.counter(name), want[name], name + " so far", input = numbers):
            return False
    return True

ok = test([6, 7, 8])
print("after 6, 7 and 8:", {name: p.counter(name) for name in want})

for numbers in [[1], [2], [64, 65, 67], rand_ints(rand_ints(1, 20, 30)[0], 1, 400)]:
    ok = ok and test(numbers)
