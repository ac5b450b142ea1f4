package tutorials

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/text"
)

// Markdown is a lesson for a terminal, cut where the page holds something back.
type Markdown struct {
	Task  string
	Hints []string
	// After is for a learner who has passed.
	After string
}

// Markdown returns the lesson's text as its author wrote it.
func (l *Lesson) Markdown() Markdown {
	body := l.Text()
	p := &page{source: []byte(body)}
	var m Markdown
	section, from := &m.Task, 0
	for block := goldmark.DefaultParser().Parse(text.NewReader(p.source)).FirstChild(); block != nil; block = block.NextSibling() {
		name := p.sectionName(block)
		if name != "Hint" && name != "Afterwards" {
			continue
		}
		heading := 1 + strings.LastIndex(body[:block.Lines().At(0).Start], "\n")
		*section += body[from:heading]
		section, from = &m.After, heading
		if name == "Hint" {
			m.Hints = append(m.Hints, "")
			section = &m.Hints[len(m.Hints)-1]
			title, _, _ := strings.Cut(body[heading:], "\n")
			from += len(title)
		}
	}
	*section += body[from:]
	m.Task = strings.TrimRight(m.Task, "\n") + "\n"
	return m
}
