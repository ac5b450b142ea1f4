SAMPLES, PEAKS, UNTOUCHED = 0, 2048, 0xdeadbeef

mic, meter = program("mic"), program("meter")

def measure(clips):
    n = len(clips)
    mic.write(SAMPLES, [sample for clip in clips for sample in clip])
    meter.write(PEAKS, [UNTOUCHED] * (n + 1))
    recording = mic.publish(arg = n)
    meter.call(arg = n)
    mic.wait(recording)
    peaks = meter.read(PEAKS, n + 1)
    expect(peaks, [max(clip) for clip in clips] + [UNTOUCHED],
           "the peaks, with n = %d" % n, input = clips + [None])
    return peaks[:n]

clips = [[3, 9, 4], [7, 2, 5], [1, 8, 6]]
print("clips", clips, "and then silence")
print("peaks", measure([clip + [0] * 29 for clip in clips]))

for n in [0, 1, 4, 5] + rand_ints(1, 9, 16):
    measure([rand_ints(32, 0, 65536) for _ in range(n)])
