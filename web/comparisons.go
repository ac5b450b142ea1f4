package web

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"

	"meshplayground/internal/compare"
	"meshplayground/internal/event"
	"meshplayground/internal/wire"
	"meshplayground/web/internal/clients"
)

// The server compares in its own process. A line or an element takes far more memory than its JSON, and an answer repeats names.
const (
	maxComparedLines      = 50_000
	maxComparedKernels    = 1000
	maxComparedCommas     = 400_000
	maxComparedFileName   = 500
	maxComparedKernelName = 8 << 10
)

// postComparison compares two profiles. That is brief work, so it counts as a diagnosis.
func (s *server) postComparison(w http.ResponseWriter, r *http.Request, client clients.ID) error {
	release, err := s.quotas.takeRun(client, true)
	if err != nil {
		return err
	}
	defer release()
	var comparison *event.Comparison
	err = s.receiveBody(r, client, func(body []byte) (err error) {
		// One at a time, they take at most one core from the runs.
		select {
		case s.comparing <- struct{}{}:
			defer func() { <-s.comparing }()
		case <-r.Context().Done():
			return stopping
		}
		comparison, err = compareJSON(body)
		return err
	})
	if err != nil {
		return err
	}
	return s.sendJSON(w, client, comparison)
}

var tooMuchToCompare = refusef(http.StatusRequestEntityTooLarge, "too-large", "the profiles have too many lines or too long names for a server to compare").
	withHint("use playground profile --against")

func compareJSON(body []byte) (*event.Comparison, error) {
	if bytes.Count(body, []byte(",")) > maxComparedCommas {
		return nil, tooMuchToCompare
	}
	var asked wire.Profiles
	if err := decode(body, &asked); err != nil {
		return nil, err
	}
	for _, profile := range []*event.Profile{&asked.Before, &asked.After} {
		if err := (event.Event{Profile: profile}).Check(); err != nil {
			return nil, malformed("%v", err)
		}
		if !isComparable(profile) {
			return nil, tooMuchToCompare
		}
	}
	return compare.Profiles(&asked.Before, &asked.After), nil
}

func isComparable(p *event.Profile) bool {
	lines, longestFile, longestKernel := len(p.Lines), 0, 0
	for _, line := range p.Lines {
		longestFile = max(longestFile, len(line.File))
	}
	for _, k := range p.Kernels {
		longestFile, longestKernel = max(longestFile, len(k.Module)), max(longestKernel, len(k.Name), len(k.Entry))
	}
	listings := cmp.Or(p.Listings, &event.Listings{})
	for _, texts := range []map[string]string{listings.Sources, listings.PTX} {
		for name, text := range texts {
			lines, longestFile = lines+1+strings.Count(text, "\n"), max(longestFile, len(name))
		}
	}
	return lines <= maxComparedLines && len(p.Kernels) <= maxComparedKernels && longestFile <= maxComparedFileName && longestKernel <= maxComparedKernelName
}
