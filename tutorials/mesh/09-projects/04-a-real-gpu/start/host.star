DARTS, TOTAL, BATCHES = 4096, 0, 16

p = program("pi")

tickets = [p.publish(arg = batch) for batch in range(BATCHES)]
hits = [p.wait(ticket) for ticket in tickets]
total = p.read(TOTAL, 1)[0]
estimate = 4 * total / (BATCHES * DARTS)

print(total, "of", BATCHES * DARTS, "darts hit")
print(sprintf("pi is about %.3f", estimate))
expect(total, sum(hits), "the total")
expect(estimate, math.pi, "the estimate", abs = 0.03)
