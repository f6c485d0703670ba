package monitor_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/monitor"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestPageInABrowser(t *testing.T) {
	b := newBrowser(t)
	t.Run("a stall, a recovery and a restart", func(t *testing.T) { b.t = t; stallAndRecover(t, b) })
	t.Run("many stages and partitions", func(t *testing.T) { b.t = t; largeGroup(t, b) })
	assert.Empty(t, b.complaints)
}

func stallAndRecover(t *testing.T, b *browser) {
	const markup = `</script><img src=x onerror="window.ran=1"><u>db</u>`
	p := stage.NewPipeline(stage.Checkpoints(t.TempDir(), time.Second))
	ticks := source.Ticker(p, 5*time.Millisecond).Named("ticks")
	g := gated(t, ticks.Buffered(16).ReadBy(markup))
	m := monitor.New(monitor.StallAfter(2 * time.Second))
	mux := http.NewServeMux()
	mux.Handle("/debug/braid", m) // no path below it, and no slash
	server := httptest.NewServer(mux)
	defer server.Close()

	b.open(server.URL + "/debug/braid")
	b.awaitText("#empty", "No pipeline")
	m.Watch(markup, p)
	start(t, p)
	b.awaitText("#headline", "Every stage keeps up")
	b.await(`parseFloat(document.querySelector(".edge").textContent) > 0`)
	b.awaitText("#tiles", "taken")

	g.lock()
	b.awaitText("#headline", "“"+markup+"” has made no progress")
	b.awaitText("#status", "Stalled")
	b.awaitText(`.node[data-tone="bad"]`, markup)
	b.awaitText("#explain", `holds back source "ticks"`)
	b.await(`document.querySelector(".meter i").style.width === "100%"`)
	b.awaitText("#names", markup)
	b.awaitText("#rows", markup)
	assert.Equal(t, true, b.eval(`document.querySelector("img, u") === null && window.ran === undefined`))

	g.unlock()
	b.awaitText("#headline", "Every stage keeps up")
	b.awaitText("#status", "Running")

	server.Close()
	b.awaitText("#gone", "The process has gone")
	b.awaitText("#rows", "ticks")

	listener, err := net.Listen("tcp", server.Listener.Addr().String())
	require.NoError(t, err)
	next, broken := monitor.New(), failing()
	next.Watch("orders", broken)
	require.Error(t, broken.Run(t.Context()))
	again := &httptest.Server{Listener: listener, Config: &http.Server{Handler: next}}
	again.Start()
	defer again.Close()
	b.awaitText("#headline", "“db” has failed")
	assert.Equal(t, true, b.eval(`document.getElementById("gone").hidden`))

	b.open("about:blank")
	require.NotEmpty(t, b.requests)
	for _, url := range b.requests {
		assert.True(t, strings.HasPrefix(url, server.URL+"/debug/braid") || strings.HasPrefix(url, "data:"), url)
	}
}

// overlaps counts the pairs of stages and labels of edges that cover each other.
const overlaps = `(() => {
	const boxes = [...document.querySelectorAll(".node, .edge")].map((e) => e.getBoundingClientRect());
	return boxes.flatMap((a, i) => boxes.slice(0, i).filter((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length;
})()`

func largeGroup(t *testing.T, b *browser) {
	m := monitor.New()
	for number := range 64 {
		p := quiet(stage.OnePartition(number, 64))
		if number == 41 {
			p = stage.NewPipeline(stage.OnePartition(number, 64))
			_, in := newFeed(p)
			streams := []ints{in}
			for i := 1; i < 99; i++ { // each reads one or two earlier stages
				s := streams[i*2/3]
				if i%5 == 0 {
					s = operators.Concat(s, streams[i/4])
				} else {
					s = operators.Map(s, func(n int) int { return n })
				}
				streams = append(streams, s.Named(fmt.Sprint("step ", i, strings.Repeat(" of many", i%9))))
			}
			sink.Discard(streams[98])
		}
		m.Watch("orders", p)
		start(t, p)
	}
	server := httptest.NewServer(m)
	defer server.Close()
	defer b.open("about:blank")

	b.open(server.URL)
	b.awaitText("#group-note", "64 running")
	b.eval(`document.querySelectorAll("#partitions a")[41].click()`)
	b.awaitText("#status", "Partition 41")
	backgrounds := map[any]bool{}
	for width, scheme := range map[int]string{1440: "light", 375: "dark"} {
		b.resize(width, 800)
		b.prefer(scheme)
		b.await(fmt.Sprintf(`innerWidth === %d && document.documentElement.scrollWidth <= innerWidth`, width))
		b.await(`document.querySelectorAll(".node").length === 100 && ` + overlaps + ` === 0`)
		assert.GreaterOrEqual(t, b.eval(`document.querySelector(".node").getBoundingClientRect().width`), 110.0, "names can be read")
		backgrounds[b.eval(`getComputedStyle(document.body).backgroundColor`)] = true
	}
	assert.Len(t, backgrounds, 2)

	b.eval(`document.getElementById("fit").click()`)
	b.await(`(({scrollWidth, clientWidth}) => scrollWidth <= clientWidth)(document.getElementById("viewport"))`)
	b.eval(`Object.assign(document.getElementById("filter"), {value: "step 77"}).dispatchEvent(new Event("input"))`)
	b.await(`document.querySelectorAll("#rows tr").length === 1`)
	b.eval(`document.querySelector("#rows button").click()`)
	b.await(`document.querySelector(".node.picked").title.startsWith("step 77")`)
}
