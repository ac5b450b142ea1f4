package sim

import "testing"

// SpaceSnapshots holds for the recordings that begin before the test ends or calls it again.
func SpaceSnapshots(t testing.TB, instructions int64) {
	usual := firstSpacing
	t.Cleanup(func() { firstSpacing = usual })
	firstSpacing = func(int64) int64 { return instructions }
}
