p = program("handover")
FLAG, IN, TABLE, OUT = 0, 4, 260, 516
SEND, RECEIVE = 0, 1

def hand_over(words):
    p.write(FLAG, [0])
    p.write(IN, words)
    p.write(TABLE, [9999] * 64)
    for ticket in [p.publish(arg = RECEIVE), p.publish(arg = SEND)]:
        p.wait(ticket)
    return p.read(OUT, 64)

print("sent [1, 2, 3, ...] doubled; received", hand_over(list(range(1, 65)))[:3])

for _ in range(3):
    words = rand_ints(64, 0, 1000)
    if not expect(hand_over(words), [2 * word for word in words],
                  "the table that was received", input = words):
        break
