package monitor_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/monitor"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestPaths(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := watched(t, quiet())
		mux := http.NewServeMux()
		mux.Handle("/", m)
		mux.Handle("/plain/", m)
		mux.Handle("GET /exact", m)
		mux.Handle("/a/b/", http.StripPrefix("/a/b", m))
		mux.Handle("/a/b", http.StripPrefix("/a/b", m))
		mux.Handle("/slash/", http.StripPrefix("/slash/", m))

		for _, page := range []string{"/", "/plain/", "/exact", "/a/b/", "/a/b", "/slash/"} {
			w := get(mux, page)
			assert.Contains(t, w.Body.String(), "<title>braid</title>", page)
			assert.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'", page)
			assert.Contains(t, get(mux, page+"?json").Body.String(), `"name":"orders"`, page)
		}
		for _, prefix := range []string{"", "/plain", "/a/b", "/slash"} {
			assert.Contains(t, get(mux, prefix+"/metrics").Body.String(), "braid_stage_keys", prefix)
			assert.Equal(t, "ok\n", get(mux, prefix+"/health").Body.String(), prefix)
			assert.Equal(t, "ok\n", get(mux, prefix+"/health/").Body.String(), prefix)
			assert.Equal(t, http.StatusNotFound, get(mux, prefix+"/healthz").Code, prefix)
		}

		// Another router tells nothing of the prefix, but a browser says what it wants.
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/debug/braid", nil)
		r.Header.Set("Accept", "text/html,*/*")
		m.ServeHTTP(w, r)
		assert.Contains(t, w.Body.String(), "<title>braid</title>")
	})
}

func TestReadOnly(t *testing.T) {
	w := httptest.NewRecorder()
	monitor.New().ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/health", nil))
	assert.Equal(t, http.StatusMethodNotAllowed, w.Code)
	assert.Equal(t, "GET, HEAD", w.Header().Get("Allow"))
}

func TestNoValueIsShown(t *testing.T) {
	type keyed = event.Event[event.Keyed[string, string]]
	const secret = "hunter2"
	for name, call := range map[string]func(keyed) error{
		"stall": func(keyed) error { time.Sleep(time.Hour); return nil },
		"error": func(e keyed) error { return fmt.Errorf("bad card %v", e) },
		"panic": func(e keyed) error { panic(e.Value.Key) },
	} {
		bubble(t, name, func(t *testing.T) {
			p := stage.NewPipeline()
			cards := operators.KeyBy(source.Indexed(p, []string{secret}, []event.Index{1}), func(s string) (string, string) { return s, s })
			sink.Func(operators.Throttle(cards, 10), call)
			m := monitor.New()
			m.Watch("orders", p)
			stop := start(t, p)
			pass(time.Minute)
			require.Equal(t, http.StatusServiceUnavailable, get(m, "/health").Code)
			for _, path := range []string{"/?json", "/metrics", "/health"} {
				assert.Contains(t, get(m, path).Body.String(), "orders", path)
				assert.NotContains(t, get(m, path).Body.String(), secret, path)
			}
			if err := stop(); name != "stall" {
				assert.ErrorContains(t, err, secret)
			}
		})
	}
}
