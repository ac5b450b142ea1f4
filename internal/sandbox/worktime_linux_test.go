package sandbox

import (
	"fmt"
	"os/exec"
	"runtime"
	"testing"
	"time"
)

func startBehind(t *testing.T, gate *Gate, script string) (pid int) {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	wait, err := gate.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), wait() })
	return cmd.Process.Pid
}

func TestTheClockOfWorkCountsProcessorTime(t *testing.T) {
	var gate Gate
	began := gate.Now()
	pid := startBehind(t, &gate, "while :; do :; done")
	clock := workClock{gate: &gate, used: map[int]time.Duration{}, last: began}
	// An hour has gone by, in which the process has hardly had a turn.
	gate.setBack(-time.Hour)
	// Once it has worked for a while, the shell is in its loop.
	for used := time.Duration(0); used < 2*statTick; runtime.Gosched() {
		_, used = readStat(fmt.Sprintf("/proc/%d/stat", pid))
	}
	clock.correct()
	if _, used := readStat(fmt.Sprintf("/proc/%d/stat", pid)); gate.Now().Sub(began) > used+time.Hour/2 {
		t.Errorf("after %v of work, the clock has gone on by %v", used, gate.Now().Sub(began))
	}
}

// Each wait would otherwise never end.
func TestTheClockOfWorkStillBringsALimit(t *testing.T) {
	for _, script := range []string{"while :; do :; done", "exec sleep 3600"} {
		t.Run(script, func(t *testing.T) {
			var gate Gate
			defer gate.CountWork()()
			startBehind(t, &gate, script)
			passed := make(chan struct{})
			gate.AfterFunc(2*workPeriod, func() { close(passed) })
			<-passed
		})
	}
}
