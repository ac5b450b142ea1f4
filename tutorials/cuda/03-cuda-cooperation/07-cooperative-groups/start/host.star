def behind(all_times, threads):
    times, gaps = buffer(all_times, "i32"), buffer([-1] * len(all_times), "i32")
    kernel("behind").launch(len(all_times) // threads, threads, args = [times, gaps])
    return gaps.read()

times = rand_ints(32, 50, 70)
gaps = behind(times, 32)
for first in range(0, 32, 8):
    print("times", times[first:first + 8], "gaps", gaps[first:first + 8])

for blocks, threads in [(1, 32), (3, 64)]:
    times = rand_ints(blocks * threads, 900, 1100)
    want = [time - min(times[i // 8 * 8:][:8]) for i, time in enumerate(times)]
    if not expect(behind(times, threads), want, "the gaps"):
        break
