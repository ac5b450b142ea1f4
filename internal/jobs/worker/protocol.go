package worker

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"
	"unicode"
	"unicode/utf8"

	"meshplayground/internal/mesh/abi"
	"meshplayground/internal/run"
	"meshplayground/internal/wire"
)

// Route is where a worker opens a websocket for each job, below the server's root.
//
// Both ways it carries lines of JSON, and an empty one at each Beat. The server sends an Order and then
// controls. The worker answers with wire.Messages: Started, and the run's events up to the End, or else an
// Error if it is leaving. The server then hangs up, which at any earlier moment kills the run.
const Route = "api/v1/worker"

const (
	// Beat is the longest that either side stays quiet.
	Beat = 2 * time.Second
	// Silence is how long either side waits for the other. It outlasts a cluster's change of leaders.
	Silence = 20 * time.Second
	// MaxNameBytes bounds the name of a worker and that of its device.
	MaxNameBytes = 80
	// MaxPlaces bounds the places of one server's workers together.
	MaxPlaces = 1024
)

// protocol changes whenever a worker could misread an Order, or the PTX in it.
var protocol = "7." + strconv.Itoa(abi.Version)

// Order is a job. The request has its Modules, and for a CUDA program with a main the Executable that the server has linked.
type Order struct {
	Request       run.Request `json:"request"`
	TakesControls bool        `json:"takes_controls"`
}

// Hello offers one place, which runs one job at a time. It is the query of the Route.
type Hello struct {
	wire.Worker
	// Process is a random name for the worker, and Place a number among its places.
	Process string
	Place   int
}

func (h Hello) query() string {
	return url.Values{
		"protocol": {protocol}, "name": {h.Name}, "on": {h.On}, "device": {h.Device}, "process": {h.Process}, "place": {strconv.Itoa(h.Place)},
	}.Encode()
}

var validProcess = regexp.MustCompile(`^\w{1,64}$`)

// ParseHello reads the query of a stranger.
func ParseHello(query url.Values) (h Hello, err error) {
	h.Worker, h.Process = wire.Worker{Name: query.Get("name"), On: query.Get("on"), Device: query.Get("device")}, query.Get("process")
	h.Place, err = strconv.Atoi(query.Get("place"))
	switch {
	case query.Get("protocol") != protocol:
		return h, fmt.Errorf("the worker speaks protocol %.20q and the server %q, so give both the same release", query.Get("protocol"), protocol)
	case h.On != run.Wasm && h.On != run.GPU:
		return h, fmt.Errorf("a worker runs on %s or %s, not on %.20q", run.Wasm, run.GPU, h.On)
	case !isName(h.Name) || !isName(h.Device) || h.Device == "":
		return h, fmt.Errorf("the name of a worker or a device is printable text of at most %d bytes", MaxNameBytes)
	case err != nil || !validProcess.MatchString(h.Process):
		return h, errors.New("the worker does not say which of its places this is")
	}
	return h, nil
}

func isName(text string) bool {
	return len(text) <= MaxNameBytes && utf8.ValidString(text) && !slices.ContainsFunc([]rune(text), func(r rune) bool { return !unicode.IsGraphic(r) })
}

// Authorization is the header that proves a token. As a hash it has one length, and any token can be in it.
func Authorization(token string) string {
	return fmt.Sprintf("Bearer %x", sha256.Sum256([]byte(token)))
}

// WithSilenceLimit gives a connection on which a read or a write fails after a Silence without progress.
func WithSilenceLimit(conn net.Conn) io.ReadWriteCloser { return silenceLimited{conn} }

type silenceLimited struct{ net.Conn }

// pieceBytes is what the slowest line that we allow carries in a Silence.
const pieceBytes = 64 << 10

func (p silenceLimited) Read(data []byte) (int, error) {
	_ = p.SetReadDeadline(time.Now().Add(Silence))
	defer func() { _ = p.SetReadDeadline(time.Time{}) }()
	return p.Conn.Read(data)
}

func (p silenceLimited) Write(data []byte) (written int, err error) {
	defer func() { _ = p.SetWriteDeadline(time.Time{}) }()
	for piece := range slices.Chunk(data, pieceBytes) {
		_ = p.SetWriteDeadline(time.Now().Add(Silence))
		n, err := p.Conn.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
