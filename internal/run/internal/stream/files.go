package stream

import (
	"meshplayground/internal/event"
	"meshplayground/internal/run/internal/limit"
)

// fileCost is charged against the output limit, so that a flood of empty files meets a limit too.
const fileCost = 64

// WriteFile sends a file that is a header and then data. It keeps neither.
func (s *Stream) WriteFile(name string, header, data []byte) error {
	size := int64(len(header) + len(data))
	if s.writtenNames == nil {
		s.writtenNames = map[string]bool{}
	}
	s.writtenNames[name] = true
	s.writtenBytes += size
	switch {
	case s.writtenBytes > s.Limits.WrittenBytes:
		return limit.Errorf("the script writes more to files than the limit of %s", limit.Size(s.Limits.WrittenBytes)).
			WithHint("write less, or raise --max-written-bytes")
	case len(s.writtenNames) > s.Limits.WrittenFiles:
		return limit.Errorf("the script writes more files than the limit of %d", s.Limits.WrittenFiles).
			WithHint("put more in each, or raise --max-written-files")
	}
	if err := s.charge(fileCost + len(name)); err != nil {
		return err
	}
	for offset, more := int64(0), true; more; header = nil {
		length := min(len(data), event.MaxPartBytes-len(header))
		part := &event.FilePart{Name: name, Size: size, Offset: offset, Data: make([]byte, 0, len(header)+length)}
		part.Data = append(append(part.Data, header...), data[:length]...)
		data, offset, more = data[length:], offset+int64(len(part.Data)), !part.IsLast()
		s.Send(event.Event{File: part})
	}
	return nil
}
