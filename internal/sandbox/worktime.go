package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	workPeriod = 100 * time.Millisecond
	// statTick is the unit of the times in /proc, on every Linux.
	statTick = 10 * time.Millisecond
)

// CountWork makes the gate's clock go by its processes' time on the processors, until stop is called. A busy machine then
// brings no limit nearer. While none of them wants a processor it goes by the wall, so that one which only sleeps still
// meets its limit. Without /proc, as on macOS, it always does.
func (g *Gate) CountWork() (stop func()) {
	stopped := make(chan struct{})
	go func() {
		ticker := time.NewTicker(workPeriod)
		defer ticker.Stop()
		clock := workClock{gate: g, used: map[int]time.Duration{}, last: g.Now()}
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				clock.correct()
			}
		}
	}()
	return func() { close(stopped) }
}

// workClock has the gate's time at the last correction, and the processor time of each process by then.
type workClock struct {
	gate *Gate
	last time.Time
	used map[int]time.Duration
}

// correct replaces the time since the last call by the work done in it, or by one period if the processes are idle.
func (c *workClock) correct() {
	pids, now := c.gate.Pids(), c.gate.Now()
	var worked time.Duration
	for _, pid := range pids {
		_, total := readStat(fmt.Sprintf("/proc/%d/stat", pid))
		worked += max(total-c.used[pid], 0)
		c.used[pid] = total
	}
	elapsed := now.Sub(c.last)
	if !slices.ContainsFunc(pids, wantsProcessor) {
		// A call that comes late has itself waited for a processor, as the processes may have.
		worked = max(worked, min(elapsed, workPeriod))
	}
	c.gate.setBack(elapsed - worked)
	c.last = c.last.Add(worked)
}

// setBack counts some time as if it had been spent in suspension.
func (g *Gate) setBack(d time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.suspended += d
	if g.shared != nil {
		g.shared.Store(int64(g.suspended))
	}
}

// wantsProcessor reports whether one of a process's threads is running, or waits for its turn to.
func wantsProcessor(pid int) bool {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid)) // The pattern is well formed.
	return slices.ContainsFunc(threads, func(path string) bool {
		state, _ := readStat(path)
		return state == "R"
	})
}

// readStat gives zeros for a process that has gone.
func readStat(path string) (state string, used time.Duration) {
	// These are counted from the state, which follows the command's name in parentheses.
	const userTime, systemTime = 11, 12
	stat, _ := os.ReadFile(path)
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= systemTime {
		return "", 0
	}
	user, _ := strconv.Atoi(fields[userTime])
	system, _ := strconv.Atoi(fields[systemTime])
	return fields[0], time.Duration(user+system) * statTick
}
