package main

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEachRunGetsTheWholeInput(t *testing.T) {
	input := newRecordedInput(iotest.OneByteReader(strings.NewReader("one two")))
	if _, err := io.ReadFull(input.fromStart(), make([]byte, 3)); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if got, err := io.ReadAll(input.fromStart()); string(got) != "one two" || err != nil {
			t.Errorf("got %q and %v", got, err)
		}
	}
}
