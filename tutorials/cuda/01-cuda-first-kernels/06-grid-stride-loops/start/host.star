def sum_digits(values, blocks, threads):
    numbers = buffer(values, "i32")
    kernel("sum_digits").launch(blocks, threads, args = [numbers, len(values)])
    return numbers.read()

def digit_sum(number):
    return sum([int(digit) for digit in str(number).elems()])

print("the digit sums:", sum_digits(range(101, 120), 2, 4))

for n, blocks, threads in [(19, 2, 4), (5, 2, 32), (128, 2, 32), (129, 4, 32),
                           (rand_ints(1, 500, 700)[0], 5, 32)]:
    values = rand_ints(n, 10, 100000)
    what = "the digit sums, with n = %d and <<<%d, %d>>>" % (n, blocks, threads)
    want = [digit_sum(v) for v in values]
    if not expect(sum_digits(values, blocks, threads), want, what, input = values):
        break
