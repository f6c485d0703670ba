package monitor

import (
	"fmt"
	"io"
	"net/http"
	"strings"
)

// ServeHTTP serves, under any prefix, with or without [http.StripPrefix]:
//
//	/         the live page
//	/?json    the figures that the page shows, whose format may change
//	/metrics  the metrics, for Prometheus
//	/health   200, or 503 if a pipeline is stalled or has failed
func (m *Monitor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	path := strings.TrimSuffix(r.URL.Path, "/")
	last := path[strings.LastIndex(path, "/")+1:]
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "the monitor is read-only", http.StatusMethodNotAllowed)
	case r.URL.Query().Has("json"):
		m.serveJSON(w, r)
	case last == "metrics":
		m.metrics.ServeHTTP(w, r)
	case last == "health":
		m.serveHealth(w)
	case wantsPage(r):
		servePage(w)
	default:
		http.Error(w, "not found: the monitor serves /, /?json, /metrics and /health", http.StatusNotFound)
	}
}

// wantsPage tells the monitor's own path from a mistake, although its prefix is not known. A probe
// of /healthz must not pass for ever because it gets the page.
func wantsPage(r *http.Request) bool {
	path := r.URL.Path
	return path == "" || strings.HasSuffix(path, "/") || strings.HasSuffix(r.Pattern, path) ||
		strings.Contains(r.Header.Get("Accept"), "text/html")
}

func (m *Monitor) serveHealth(w http.ResponseWriter) {
	var problems []string
	for _, r := range m.reports() {
		if r.Status == stalled || r.Status == failed {
			problems = append(problems, fmt.Sprintf("%v: %s", r.identity, r.Problem))
		}
	}
	if len(problems) > 0 {
		http.Error(w, strings.Join(problems, "\n"), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, "ok\n") // a prober that has gone needs no answer
}
