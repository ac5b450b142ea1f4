package picture

import (
	"fmt"
	"html"
	"math"
	"strings"
	"unicode/utf8"
)

// Sizes in pixels, for a monospaced font of 12.
const (
	characterWidth        = 7.3
	cellHeight, barHeight = 26.0, 22.0
	padding, narrowest    = 12.0, 26.0
	gap, arrowGap         = 4.0, 34.0
	headLength, headWidth = 6.0, 3.0
)

func widthOf(text string) float64 { return characterWidth * float64(utf8.RuneCountInString(text)) }

// canvas is a picture being drawn.
type canvas struct {
	strings.Builder
	// edges has the left of each column, and then the right of the picture.
	edges []float64
}

// Draw returns a figure element.
func Draw(text string) (string, *Problem) {
	caption, rows, problem := parse(text)
	if problem != nil {
		return "", problem
	}
	c := &canvas{edges: columnEdges(rows)}
	width := c.edges[len(c.edges)-1]
	var above *row
	bars := map[*row]float64{}
	y, aboveBottom := 1.0, 0.0
	for _, r := range rows {
		if r.bar {
			bars[r] = y
			y += barHeight + gap
			continue
		}
		if len(r.arrows) > 0 {
			y += arrowGap - gap
		}
		for _, a := range r.arrows {
			c.arrow(c.middle(above.cells[a.above]), aboveBottom, c.middle(r.cells[a.below]), y, a.up, above.cells[a.above].class)
		}
		c.row(r, y)
		above, aboveBottom, y = r, y+cellHeight, y+cellHeight+gap
	}
	// Bars come last, so that arrows pass behind their words.
	for _, r := range rows {
		if r.bar {
			width = max(width, c.bar(r.label, bars[r]))
		}
	}
	return fmt.Sprintf(`<figure class="sketch"><svg viewBox="0 0 %.0[1]f %.0[2]f" width="%.0[1]f" height="%.0[2]f" aria-hidden="true">%[3]s</svg><figcaption>%[4]s</figcaption></figure>`+"\n",
		width, y, c.String(), html.EscapeString(caption)), nil
}

// columnEdges makes each column wide enough for its own cells, and then for those that span it.
func columnEdges(rows []*row) []float64 {
	var widths []float64
	labels := 0.0
	for _, spanning := range []bool{false, true} {
		for _, r := range rows {
			if r.bar {
				continue
			}
			for len(widths) < r.columns() {
				widths = append(widths, narrowest+gap)
			}
			labels = max(labels, widthOf(r.label))
			for _, c := range r.cells {
				lacking := widthOf(c.text) + padding + gap
				for _, width := range widths[c.column:][:c.span] {
					lacking -= width
				}
				for i := range c.span {
					if c.span > 1 == spanning {
						widths[c.column+i] += max(lacking, 0) / float64(c.span)
					}
				}
			}
		}
	}
	edges := []float64{1}
	if labels > 0 {
		edges[0] = labels + padding
	}
	for i, width := range widths {
		edges = append(edges, edges[i]+width)
	}
	return edges
}

func (c *canvas) middle(of cell) float64 {
	return (c.edges[of.column] + c.edges[of.column+of.span] - gap) / 2
}

func (c *canvas) text(x, y float64, anchor, text string) {
	fmt.Fprintf(&c.Builder, `<text x="%.1f" y="%.1f" text-anchor="%s" dominant-baseline="central">%s</text>`, x, y, anchor, html.EscapeString(text))
}

func (c *canvas) row(r *row, y float64) {
	c.WriteString(`<g class="label">`)
	c.text(c.edges[0]-padding+gap, y+cellHeight/2, "end", r.label)
	c.WriteString(`</g>`)
	for _, cell := range r.cells {
		fmt.Fprintf(&c.Builder, `<g class="%s">`, strings.TrimSpace("cell "+cell.class))
		if left := c.edges[cell.column]; cell.class != "gap" {
			fmt.Fprintf(&c.Builder, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.0f" rx="4"/>`, left, y, c.edges[cell.column+cell.span]-left-gap, cellHeight)
		}
		c.text(c.middle(cell), y+cellHeight/2, "middle", cell.text)
		c.WriteString(`</g>`)
	}
}

// bar returns the width that the picture needs for it.
func (c *canvas) bar(label string, y float64) float64 {
	left := c.edges[0]
	width := max(c.edges[len(c.edges)-1]-gap-left, widthOf(label)+padding)
	fmt.Fprintf(&c.Builder, `<g class="bar"><rect x="%.1f" y="%.1f" width="%.1f" height="%.0f" rx="11"/>`, left, y, width, barHeight)
	c.text(left+width/2, y+barHeight/2, "middle", label)
	c.WriteString(`</g>`)
	return left + width + gap
}

func (c *canvas) arrow(x1, y1, x2, y2 float64, up bool, class string) {
	if up {
		x1, y1, x2, y2 = x2, y2, x1, y1
	}
	length := math.Hypot(x2-x1, y2-y1)
	dx, dy := (x2-x1)/length, (y2-y1)/length
	x, y := x2-dx*headLength, y2-dy*headLength
	fmt.Fprintf(&c.Builder, `<path class="%s" d="M%.1f %.1fL%.1f %.1fM%.1f %.1fL%.1f %.1fL%.1f %.1fZ"/>`, strings.TrimSpace("arrow "+class),
		x1, y1, x, y, x2, y2, x-dy*headWidth, y+dx*headWidth, x+dy*headWidth, y-dx*headWidth)
}
