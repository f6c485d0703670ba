package export

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/syntax"
)

// Format is the spelling of one sort of file.
type Format struct {
	Name  string
	json  bool
	tag   string // the key of struct tags
	null  string
	quote string // around a time
	end   string // of a line
}

// The formats.
var (
	CSV   = &Format{Name: "CSV", tag: "csv", end: "\n"}
	JSONL = &Format{Name: "JSONL", json: true, tag: "json", null: "null", quote: `"`, end: "}\n"}
)

func (f *Format) float(dst []byte, v float64, bits int) []byte {
	if f.json {
		// JSON has no numbers for these, and most readers take -0 for an integer.
		switch {
		case math.IsNaN(v):
			return append(dst, "null"...)
		case math.IsInf(v, 1):
			return append(dst, `"Infinity"`...)
		case math.IsInf(v, -1):
			return append(dst, `"-Infinity"`...)
		case v == 0 && math.Signbit(v):
			return append(dst, "-0.0"...)
		}
	}
	if bits == 64 {
		return number.Append(dst, v)
	}
	return number.AppendSized(dst, v, bits)
}

func (f *Format) text(dst []byte, s string) []byte {
	if f.json {
		if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
			return append(append(append(dst, '"'), s...), '"')
		}
		quoted, _ := json.Marshal(s)
		return append(dst, quoted...)
	}
	if syntax.IsFormula(s) {
		s = "'" + s
	}
	// A spreadsheet may split at any of these, whatever the file's separator.
	if !strings.ContainsAny(s, ",;|\t\"\r\n") && strings.TrimSpace(s) == s {
		return append(dst, s...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(s, `"`, `""`)...), '"')
}

// lead returns what stands in front of the cell of column i.
func (f *Format) lead(i int, name string) string {
	switch {
	case f.json && i == 0:
		return "{" + string(f.text(nil, name)) + ":"
	case f.json:
		return "," + string(f.text(nil, name)) + ":"
	case i == 0:
		return ""
	}
	return ","
}
