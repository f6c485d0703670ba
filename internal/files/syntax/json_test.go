package syntax

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var jsonLines = []string{
	`{"time":"2024-03-14T09:30:00Z","price":-12.5e+3,"ok":true}`,
	`{ "time" : "naïve \"é\" \\ \u00e9\n, and some more" , "a":{"b":[1,[],{}]},"price":0}`,
	`{"price":1,"price":null}`, `{}`, `[]`, `[0.5,"x",[2]]`,
}

// checkScan holds the scanner to encoding/json, and a row that has read another
// line before to a fresh one.
func checkScan(t *testing.T, before, line string) {
	line = strings.TrimSpace(line)
	if line == "" || strings.ContainsAny(line, "\r\nNI") || len(line) > maxDepth {
		return // no line, or one with Python's words for numbers
	}
	var f JSON
	var used, fresh Row
	price := &Column{Name: "price"}
	f.scan(&used, "{"+strings.TrimPrefix(before, "{"))
	_, _ = f.Cell(&used, price)
	_, usedOK := f.scan(&used, line)
	_, ok := f.scan(&fresh, line)
	require.Equal(t, json.Valid([]byte(line)) && closer(line[0]) != 0, ok, line)
	require.Equal(t, ok, usedOK, line)
	if !ok {
		return
	}
	require.True(t, slices.Equal(fresh.Keys, used.Keys) && slices.Equal(fresh.Cells, used.Cells), line)
	var members map[string]json.RawMessage
	_ = json.Unmarshal([]byte(line), &members)
	got, err := f.Cell(&used, price)
	require.Equal(t, members["price"] == nil, err != nil, line)
	if err == nil {
		require.Equal(t, jsonCell(string(members["price"])), got, line)
	}
}

func TestScanAgreesWithEncodingJSON(t *testing.T) {
	const marks = "\"\\{}[],:-+.eE01u \t\x01\x1f\x7f\xa2\xdc"
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		before := jsonLines[rng.IntN(len(jsonLines))]
		line := before
		if rng.IntN(4) == 0 {
			line = jsonLines[rng.IntN(len(jsonLines))]
		}
		at := rng.IntN(len(line))
		mark := marks[rng.IntN(len(marks)):][:rng.IntN(2)]
		checkScan(t, before, line[:at]+mark+line[at+rng.IntN(2):])
	}
}

func FuzzScan(f *testing.F) {
	for _, line := range jsonLines {
		f.Add(line, line)
	}
	f.Fuzz(checkScan)
}
