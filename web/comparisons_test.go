package web

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/wire"
)

func TestComparisons(t *testing.T) {
	t.Parallel()
	c := start(t).as(1)
	at := func(line int, sectors int64) event.Profile {
		return event.Profile{Lines: []event.ProfileLine{{File: "a.c", Line: line, Source: "x = y;", Counts: event.Counts{GlobalSectors: sectors}}}}
	}
	var got event.Comparison
	must(t, json.Unmarshal([]byte(c.post("/api/v1/comparisons", wire.Profiles{Before: at(3, 32), After: at(5, 4)}).body), &got))
	if len(got.Lines) != 1 || got.Lines[0].Before.Line != 3 || got.Lines[0].After.Line != 5 || got.Lines[0].Changes[0].After != 4 {
		t.Errorf("got %s", spell(t, got))
	}

	c.post("/api/v1/comparisons", wire.Profiles{After: at(1, -1)}).wantRefusal(http.StatusBadRequest, "negative")
	long := event.Profile{Listings: &event.Listings{Sources: map[string]string{"a.c": strings.Repeat("x\n", maxComparedLines)}}}
	c.post("/api/v1/comparisons", wire.Profiles{After: long}).wantRefusal(http.StatusRequestEntityTooLarge, "too many")
	named := event.Profile{Lines: []event.ProfileLine{{File: strings.Repeat("a", maxComparedFileName+1)}}}
	c.post("/api/v1/comparisons", wire.Profiles{Before: named}).wantRefusal(http.StatusRequestEntityTooLarge, "too long")
}
