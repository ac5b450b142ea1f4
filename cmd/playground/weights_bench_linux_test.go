package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"meshplayground/internal/host/script/datafile"
)

// BenchmarkWeights gives the memory that each byte of a file of f16 weights adds to all of a run's processes: once
// the script has read them, and once they are on the device too.
func BenchmarkWeights(b *testing.B) {
	const weightBytes = 64 << 20
	binary, dir := filepath.Join(b.TempDir(), "playground"), b.TempDir()
	build := exec.Command("go", "build", "-o", binary, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	timeCommand(b, build)
	peak := func(size int, use string) float64 {
		// The loop holds the peak for long enough to be sampled.
		script := fmt.Sprintf("w = read_file('w.npy')\n%s\nfor i in range(5000000): pass\n", use)
		weights := append(datafile.NPYHeader("f16", datafile.Shape{size / 2}), bytes.Repeat([]byte{0, 0x3c}, size/2)...)
		for name, data := range map[string][]byte{"k.cu": []byte("__global__ void k() {}\n"), "host.star": []byte(script), "w.npy": weights} {
			if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
				b.Fatal(err)
			}
		}
		// A process that is just starting another may be counted twice, so the least of three counts.
		once := func() int64 { return watchCommand(b, exec.Command(binary, "run", dir)).peakWithoutClang }
		return float64(min(once(), once(), once()))
	}
	for b.Loop() {
		base := peak(2, "")
		b.ReportMetric((peak(weightBytes, "")-base)/weightBytes, "read-bytes/byte")
		b.ReportMetric((peak(weightBytes, "b = buffer(w)")-base)/weightBytes, "loaded-bytes/byte")
	}
	b.ReportMetric(0, "ns/op")
}
