package event

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Parts counts the fields that are set besides Version. It is 0 for an event of a later release.
func (e Event) Parts() (parts int) {
	for _, field := range reflect.ValueOf(e).Fields() {
		if field.Kind() == reflect.Pointer && !field.IsNil() {
			parts++
		}
	}
	return parts
}

// maxChangeBytes is more than the texts of a Change can take together.
const maxChangeBytes = 2048

// Check refuses an event from another machine that a renderer could not draw.
func (e Event) Check() error {
	switch {
	case e.Parts() > 1:
		return errors.New("it is several events in one")
	case e.End != nil:
		return e.End.Status.check()
	case e.Verdict != nil:
		return e.Verdict.Status.check()
	case e.Finding != nil:
		return e.Finding.check()
	case e.Change != nil && len(e.Change.Do)+len(e.Change.Program)+len(e.Change.Message) > maxChangeBytes:
		return errors.New("its change is too long")
	case e.Reply != nil:
		return e.Reply.check()
	case e.Progress != nil && (e.Progress.Total < 1 || e.Progress.Done < 0 || e.Progress.Done > e.Progress.Total):
		return fmt.Errorf("there is no progress of %d in %d", e.Progress.Done, e.Progress.Total)
	case e.Picture != nil:
		return e.Picture.check()
	case e.Device != nil:
		return e.Device.check()
	case e.Profile != nil:
		return e.Profile.check()
	case e.Accesses != nil:
		return e.Accesses.check()
	}
	return nil
}

func (s Status) check() error {
	if s < Passed || s > Lacking {
		return fmt.Errorf("there is no status %d", s)
	}
	return nil
}

func (r *Reply) check() error {
	for _, f := range r.Findings {
		if f.Conflict != nil || f.Replay != "" || f.Related == nil {
			return errors.New("a reply has a finding that is no compiler's")
		}
		if err := f.check(); err != nil {
			return err
		}
	}
	return nil
}

func (f *Finding) check() error {
	switch {
	case !slices.Contains([]Severity{Error, Warning, Note}, f.Severity):
		return fmt.Errorf("there is no severity %.20q", f.Severity)
	case f.Count < 0 || f.Schedule != nil && *f.Schedule < 0:
		return errors.New("a finding's count or schedule is negative")
	case f.Conflict == nil:
		return nil
	}
	for _, side := range f.Conflict.Sides {
		if !slices.Contains([]string{"read", "write", "atomic"}, side.Access) {
			return fmt.Errorf("there is no access %.20q", side.Access)
		}
	}
	return nil
}

func (p *Picture) check() error {
	pixel := PixelBytes(p.Format)
	if pixel == 0 || min(p.Width, p.Height) < 1 || max(p.Width, p.Height) > len(p.Pixels) || p.Width*p.Height*pixel != len(p.Pixels) {
		return errors.New("a picture's size is wrong")
	}
	return nil
}

func (p *Profile) check() error {
	for _, l := range p.Lines {
		least := min(int64(l.Line), l.Instructions, l.ActiveLanes, l.GlobalRequests, l.GlobalSectors, l.IdealSectors,
			l.SharedRequests, l.SharedWavefronts, l.Barriers, l.BarrierWait, l.GlobalBytes, l.SharedBytes, l.FloatOperations, l.IntegerOperations)
		if least < 0 {
			return errors.New("a profile's line or count is negative")
		}
		if !l.Global.isRequest() || !l.Shared.isRequest() {
			return errors.New("a profile's addresses are not those of a warp")
		}
	}
	return nil
}

func (a *Addresses) isRequest() bool {
	// The widest access is a vector of four 64-bit numbers.
	const widest = 32
	return a == nil || a.Bytes >= 1 && a.Bytes <= widest && min(a.Cost, a.Ideal) >= 0 && slices.Min(a.Offsets[:]) >= -1
}
