package tutorials

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"mime"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"meshplayground/internal/event"
	"meshplayground/tutorials/internal/picture"
)

// link is a mention of another lesson.
type link struct {
	id    string
	place event.Place
}

// page renders one lesson's Markdown.
type page struct {
	*Lesson
	source []byte
	// above counts the lines of the file before source.
	above int
}

// render fills in the text, the hints and the snippets.
func (l *Lesson) render(body string, above int) error {
	p := &page{Lesson: l, source: []byte(body), above: above}
	markdown := goldmark.New(
		// A style attribute would break the page's content security policy.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(p, 0))),
	)
	document := markdown.Parser().Parse(text.NewReader(p.source))
	if err := ast.Walk(document, p.inspect); err != nil {
		return err
	}
	section := &l.HTML
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		switch p.sectionName(block) {
		case "Hint":
			l.Hints = append(l.Hints, "")
			section = &l.Hints[len(l.Hints)-1]
		case "Afterwards":
			section = &l.After
		default:
			var out bytes.Buffer
			if err := markdown.Renderer().Render(&out, p.source, block); err != nil {
				return err
			}
			*section += out.String()
		}
	}
	return nil
}

func (p *page) sectionName(block ast.Node) string {
	if heading, ok := block.(*ast.Heading); ok && heading.Level == 2 {
		return string(heading.Lines().Value(p.source))
	}
	return ""
}

func (p *page) placeOf(n ast.Node) event.Place {
	for n.Pos() < 0 && n.Parent() != nil {
		n = n.Parent()
	}
	return p.folder.place(lessonFile, p.above+1+bytes.Count(p.source[:max(n.Pos(), 0)], []byte("\n")))
}

// inspect refuses what the page could not show, and points links and images where the page expects them.
func (p *page) inspect(n ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var err error
	switch n := n.(type) {
	case *ast.HTMLBlock, *ast.RawHTML:
		err = broken(p.placeOf(n), "HTML is not shown in a lesson").WithHint("put code such as <name> between backquotes")
	case *ast.Link:
		err = p.inspectLink(n)
	case *ast.AutoLink:
		err = p.inspectWebLink(n, n.URL(p.source))
	case *ast.Image:
		err = p.embedImage(n)
	}
	return ast.WalkContinue, err
}

func (p *page) inspectLink(n *ast.Link) error {
	switch scheme, rest, _ := strings.Cut(string(n.Destination), ":"); scheme {
	case "lesson":
		p.links = append(p.links, link{rest, p.placeOf(n)})
		n.Destination = []byte("learn/" + rest)
		n.SetAttributeString("data-lesson", []byte(rest))
	case "pane":
		if !slices.Contains(panes, rest) {
			return unknownPane(p.placeOf(n), rest)
		}
		n.Destination = []byte("learn/" + p.ID + "#" + rest)
		n.SetAttributeString("data-pane", []byte(rest))
	default:
		return p.inspectWebLink(n, n.Destination)
	}
	return nil
}

func (p *page) inspectWebLink(n ast.Node, url []byte) error {
	if !bytes.HasPrefix(url, []byte("https://")) && !bytes.HasPrefix(url, []byte("http://")) {
		return broken(p.placeOf(n), "the link %.80q leads nowhere", url).WithHint("write [words](LINK), where LINK starts with lesson:, pane: or https://")
	}
	n.SetAttributeString("target", []byte("_blank"))
	n.SetAttributeString("rel", []byte("noreferrer"))
	return nil
}

// embedImage puts the file into the page, which loads nothing from another host.
func (p *page) embedImage(n *ast.Image) error {
	name := path.Clean(string(n.Destination))
	if !slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, path.Ext(name)) || !p.folder.has(name) {
		return broken(p.placeOf(n), "the lesson's folder has no PNG, JPEG, GIF or WebP file %.80q", n.Destination)
	}
	data, err := p.folder.bytes(name)
	n.Destination = fmt.Appendf(nil, "data:%s;base64,%s", mime.TypeByExtension(path.Ext(name)), base64.StdEncoding.EncodeToString(data))
	return err
}

// RegisterFuncs takes over fenced code.
func (p *page) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindFencedCodeBlock, func(out util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		markup, err := p.fenced(n.(*ast.FencedCodeBlock))
		// The writer keeps its first error.
		_, _ = out.WriteString(markup)
		return ast.WalkContinue, err
	})
}

func (p *page) fenced(n *ast.FencedCodeBlock) (string, error) {
	code, at := string(n.Lines().Value(p.source)), p.placeOf(n)
	var info []string
	if n.Info != nil {
		info = strings.Fields(string(n.Info.Value(p.source)))
	}
	if len(info) == 0 {
		info = []string{"text"}
	}
	if info[0] == "picture" {
		figure, problem := picture.Draw(code)
		if problem != nil {
			at.Line += problem.Line
			return "", broken(at, "%s", problem.Message)
		}
		return figure, nil
	}
	listing := fmt.Sprintf("<pre><code class=\"language-%s\">%s</code></pre>\n", html.EscapeString(info[0]), html.EscapeString(code))
	if len(info) == 1 {
		return listing, nil
	}
	snippet, err := p.newSnippet(info, code, at)
	p.Snippets = append(p.Snippets, snippet)
	return fmt.Sprintf("<div data-snippet=\"%d\">%s</div>\n", len(p.Snippets)-1, listing), err
}
