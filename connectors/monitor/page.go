package monitor

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

//go:embed page
var pageFiles embed.FS

// page returns one document with its style and scripts inside, so that it needs no URL but its own,
// and the policy that lets a browser use those and nothing else.
var page = sync.OnceValues(func() (document, policy string) {
	style := readPage("style.css")
	script := readPage("text.js", "figures.js", "layout.js", "graph.js", "table.js", "panels.js", "main.js")
	document = strings.NewReplacer(
		"<style></style>", "<style>"+style+"</style>",
		"<script></script>", "<script>"+script+"</script>",
	).Replace(readPage("index.html"))
	policy = fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'; connect-src 'self'; img-src data:; "+
		"base-uri 'none'; form-action 'none'; frame-ancestors 'self'; require-trusted-types-for 'script'", digest(style), digest(script))
	return document, policy
})

func readPage(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, err := pageFiles.ReadFile("page/" + name)
		if err != nil {
			panic(err) // they are compiled in
		}
		all.Write(text)
	}
	return strings.ReplaceAll(all.String(), "\r\n", "\n") // as a browser does before it checks a digest
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

func servePage(w http.ResponseWriter) {
	document, policy := page()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	_, _ = io.WriteString(w, document) // a browser that has gone needs no answer
}
