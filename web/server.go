package web

import (
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzhttp"
	"golang.org/x/time/rate"

	"meshplayground/internal/event"
	"meshplayground/internal/jobs"
	"meshplayground/internal/jobs/fleet"
	"meshplayground/internal/jobs/queue"
	"meshplayground/internal/jobs/worker"
	"meshplayground/internal/run"
	"meshplayground/web/internal/clients"
	"meshplayground/web/internal/shares"
)

// A flood of refusals must not become one of log lines.
const refusalLogsPerSecond = 10

type server struct {
	limits   run.Limits
	capacity Capacity
	hosts    []string
	proxies  clients.Proxies
	// prefix is empty, or starts with a slash and ends without one.
	prefix              string
	workerToken, gpuKey string

	content *content
	course  *course
	quotas  *quotas
	queue   *queue.Queue
	// comparing has room for the one comparison that may be under way.
	comparing chan struct{}
	// shares is nil if none are kept, and broker and fleet if no worker can come.
	broker      *jobs.Broker
	fleet       *fleet.Fleet
	shares      *shares.Store
	metrics     *metrics
	log         *slog.Logger
	refusalLogs *rate.Limiter

	// handlers is read-locked by each request, and locked for good by the shutdown, which thus waits for them.
	handlers sync.RWMutex
	health   health
}

var (
	validPrefix = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)
	validHost   = regexp.MustCompile(`^([\w.-]+|\[[\da-fA-F:.]+\])(:\d+)?$`)
)

func newServer(opts Options) (*server, error) {
	capacity := opts.Capacity
	s := &server{
		limits: opts.Limits, capacity: capacity, hosts: opts.Hosts, proxies: opts.TrustedProxies,
		workerToken: opts.WorkerToken, gpuKey: opts.GPUKey,
		prefix:      strings.TrimSuffix("/"+strings.Trim(opts.PathPrefix, "/"), "/"),
		quotas:      newQuotas(capacity),
		queue:       queue.New(capacity.queueLimits()),
		comparing:   make(chan struct{}, 1),
		log:         opts.Log,
		refusalLogs: rate.NewLimiter(refusalLogsPerSecond, refusalLogsPerSecond),
	}
	if !validPrefix.MatchString(s.prefix) {
		return nil, event.Errorf(event.Usage, event.Place{}, "--path-prefix wants a plain path such as /playground, not %q", opts.PathPrefix)
	}
	for _, host := range s.hosts {
		if !validHost.MatchString(host) {
			return nil, event.Errorf(event.Usage, event.Place{}, "--host wants a name such as play.example.org, with no scheme or path, not %q", host)
		}
	}
	s.health.refresh.Interval = healthLifetime
	s.metrics = newMetrics(s.queue, s.workerCounts, s.quotas)
	var err error
	if s.course, err = loadCourse(opts.Tutorials); err != nil {
		return nil, err
	}
	s.content, err = loadContent()
	return s, err
}

// routes is everything that the server answers.
func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	get := func(path string, h http.Handler) { mux.Handle("GET "+s.prefix+path, gzhttp.GzipHandler(h)) }

	get("/{$}", servePage("./"))
	get("/s/{id}", servePage("../"))
	get("/learn", http.HandlerFunc(s.course.servePage))
	get("/learn/{id...}", http.HandlerFunc(s.course.servePage))
	get("/assets/{name...}", http.HandlerFunc(s.content.serveAsset))
	get("/healthz", http.HandlerFunc(s.serveHealth))
	get("/metrics", s.metrics.handler)
	get("/api/v1/examples", s.content.examples)
	get("/api/v1/reference", s.content.reference)
	get("/api/v1/course", s.course.contents)
	get("/api/v1/lessons/{chapter}/{lesson}", s.handle(s.course.getLesson))
	get("/api/v1/workers", s.handle(s.getWorkers))
	get("/api/v1/shares/{id}", s.handle(s.getShare))
	mux.Handle("POST "+s.prefix+"/api/v1/shares", s.handle(s.postShare))
	mux.Handle("POST "+s.prefix+"/api/v1/runs", s.handle(s.postRun))
	mux.Handle("POST "+s.prefix+"/api/v1/comparisons", s.handle(s.postComparison))
	mux.Handle("GET "+s.prefix+"/api/v1/socket", s.handle(s.serveSocket))
	mux.Handle("GET "+s.prefix+"/"+worker.Route, s.handle(s.serveWorker))
	mux.Handle(s.prefix+"/api/", s.handle(noRoute))

	return s.handle(func(w http.ResponseWriter, r *http.Request, _ clients.ID) error {
		setSafeHeaders(w.Header())
		if !s.handlers.TryRLock() {
			return stopping
		}
		defer s.handlers.RUnlock()
		if err := s.checkSite(r); err != nil {
			return err
		}
		mux.ServeHTTP(w, r)
		return nil
	})
}

func noRoute(_ http.ResponseWriter, r *http.Request, _ clients.ID) error {
	return refusef(http.StatusNotFound, "not-found", "the API has no route %.20s %.80q", r.Method, r.URL.Path)
}

// explain gives an error's text, and its hint if it has one.
func explain(err error) string {
	if finding, ok := errors.AsType[*event.Finding](err); ok && finding.Hint != "" {
		return finding.Error() + "\nhint: " + finding.Hint
	}
	return err.Error()
}
