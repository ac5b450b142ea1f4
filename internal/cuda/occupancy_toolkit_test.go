//go:build ptxas

package cuda

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"meshplayground/internal/event"
)

const calculator = `#include <cstdio>
#include <cuda_occupancy.h>
int main() {
    cudaOccDeviceProp p;
    cudaOccFuncAttributes f;
    cudaOccDeviceState state;
    int threads;
    size_t dynamic;
    while (scanf("%d %d %d %zu %zu %d %d %zu %d %zu", &p.computeMajor, &p.computeMinor, &p.maxThreadsPerMultiprocessor, &p.sharedMemPerMultiprocessor,
                 &p.sharedMemPerBlockOptin, &f.numRegs, &f.numBlockBarriers, &f.sharedSizeBytes, &threads, &dynamic) == 10) {
        p.maxThreadsPerBlock = f.maxThreadsPerBlock = 1024;
        p.regsPerBlock = p.regsPerMultiprocessor = 65536;
        p.warpSize = 32, p.numSms = 1, p.sharedMemPerBlock = 49152;
        p.reservedSharedMemPerBlock = p.computeMajor >= 8 ? 1024 : 0;
        f.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN, f.maxDynamicSharedSizeBytes = dynamic;
        cudaOccResult r;
        if (cudaOccMaxActiveBlocksPerMultiprocessor(&r, &p, &f, &state, threads, dynamic)) return 1;
        printf("%d\n", r.activeBlocksPerMultiprocessor);
    }
}`

func TestOccupancyMatchesTheToolkit(t *testing.T) {
	var cases strings.Builder
	var ours []string
	r := rand.New(rand.NewPCG(1, 1))
	for _, arch := range []int{75, 80, 86, 87, 89, 90} {
		p := architectures[arch]
		for range 2000 {
			kernel := event.Assembly{Registers: 1 + r.IntN(255)>>r.IntN(4), Barriers: r.IntN(17), SharedBytes: r.IntN(usualSharedBytes) >> r.IntN(16)}
			launch := event.Launches{Threads: 1 + r.IntN(1024)>>r.IntN(4), DynamicSharedBytes: r.IntN(p.SharedPerBlock-kernel.SharedBytes) >> r.IntN(16)}
			fmt.Fprintln(&cases, arch/10, arch%10, p.ThreadsPerSM, p.SharedPerSM, p.SharedPerBlock,
				kernel.Registers, kernel.Barriers, kernel.SharedBytes, launch.Threads, launch.DynamicSharedBytes)
			ours = append(ours, fmt.Sprint(Occupancy(arch, kernel, launch).Blocks))
		}
	}
	program := filepath.Join(t.TempDir(), "calculator")
	compile := exec.Command("g++", "-x", "c++", "-", "-I", os.Getenv("PLAYGROUND_CUDA_HEADERS"), "-o", program)
	compile.Stdin = strings.NewReader(calculator)
	if messages, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, messages)
	}
	ask := exec.Command(program)
	ask.Stdin = strings.NewReader(cases.String())
	answers, err := ask.Output()
	theirs := strings.Fields(string(answers))
	if err != nil || len(theirs) != len(ours) {
		t.Fatalf("got %d answers of %d, and %v", len(theirs), len(ours), err)
	}
	for i, asked := range strings.Split(strings.TrimSpace(cases.String()), "\n") {
		if ours[i] != theirs[i] {
			t.Fatalf("%s: we give %s blocks, and the toolkit %s", asked, ours[i], theirs[i])
		}
	}
}
