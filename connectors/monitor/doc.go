// Package monitor shows running pipelines to operators: as a live page, as Prometheus metrics and
// as a health probe.
//
//	m := monitor.New()
//	m.Watch("orders", p)
//	http.Handle("/braid/", m)
//
// That serves the page at /braid/, its figures at /braid/?json, and /braid/metrics and /braid/health.
//
// A monitor changes nothing, and starts no goroutine: it looks at the pipelines when it is asked.
// It shows names, counts and watermarks. It shows no event's value, and no error's text, which
// might quote one. It checks no password, so serve it on loopback or behind a handler that does.
package monitor
