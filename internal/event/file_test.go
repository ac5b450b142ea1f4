package event

import "testing"

func TestOnlyTheNextPartIsAdmitted(t *testing.T) {
	first := FilePart{Name: "a/y.npy", Size: MaxPartBytes + 1, Data: make([]byte, MaxPartBytes)}
	last := FilePart{Name: first.Name, Size: first.Size, Offset: MaxPartBytes, Data: []byte{1}}
	for what, spoil := range map[string]func(*FilePart){
		"":              func(*FilePart) {},
		"another name":  func(p *FilePart) { p.Name = "b" },
		"another size":  func(p *FilePart) { p.Size, p.Data = p.Size+1, []byte{1, 2} },
		"a gap":         func(p *FilePart) { p.Offset, p.Data = p.Size, []byte{} },
		"too much":      func(p *FilePart) { p.Data = []byte{1, 2} },
		"no progress":   func(p *FilePart) { p.Data = []byte{} },
		"a way out":     func(p *FilePart) { *p = FilePart{Name: "../y", Size: 1, Data: p.Data} },
		"negative size": func(p *FilePart) { *p = FilePart{Name: "y", Size: -1, Data: []byte{}} },
	} {
		var parts FileParts
		next := last
		spoil(&next)
		if err := parts.Admit(&first); err != nil {
			t.Fatal(err)
		}
		if err := parts.Admit(&next); (err == nil) != (what == "") {
			t.Errorf("%q gives %v", what, err)
		}
	}
}
