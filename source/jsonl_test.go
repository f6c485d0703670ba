package source_test

import (
	"strings"
	"testing"

	"github.com/braid/braid/source"
)

func TestJSONLShapes(t *testing.T) {
	const binance = `{"result":null,"id":1}
{"data":{"e":"trade","E":1710374400000,"p":"1.50","P":"9"}}
{"data":{"e":"depth","E":1}}
`
	checkReads(t, "f.jsonl", map[string]fileCase{
		"keys that differ by case": reads(binance, "data.p", "2024-03-14,1.5", source.Where("data.e", "trade"), source.IndexColumn("data.E")),
		"arrays":                   reads("[1710374400000,\"2.5\"]\n", "1", "2024-03-14,2.5", source.IndexColumn("0")),
		"a dot in a key":           reads(`{"a.b":1}`, "a.b", "1"),
		"escapes":                  reads(`{"\u0076":"\u0031"}`, "v", "1"),
		"null and Python's words":  reads("{\"v\":null}\n{\"v\":NaN}\n{\"v\":-Infinity}", "v", "NaN NaN -Inf"),
		"mark, endings and gaps":   reads("\ufeff{\"ts\":1,\"v\":1}\r\n\r\n{\"v\":2,\"ts\":2}\r\n", "v", "1,1 2,2"),
		"every digit":              reads(`{"time":1710408600123456789,"v":1}`, "", "2024-03-14T09:30:00.123456789Z,1"),
		"empty":                    reads("", "v", ""),
	})
}

func TestJSONLRefusals(t *testing.T) {
	checkRefusals(t, "f.jsonl", map[string]fileCase{
		"letter case":    reads(`{"V":1}`, "v", "letter case counts"),
		"other messages": reads("{\"v\":1}\n{\"ping\":1}", "v", "line 2: no field \"v\" among \"ping\" (to pass over"),
		"cut off":        reads("{\"v\":1}\n{\"v\":12", "v", "line 2: \"{\\\"v\\\":12\" ends in the middle"),
		"two on a line":  reads(`{"v":1}{"v":2}`, "v", "at byte 8"),
		"indented":       reads("[\n {\"v\": 1}\n]", "v", "jq -c"),
		"one array":      reads(`[{"v":1},{"v":2}]`, "v", "array of objects"),
		"an object":      reads(`{"v":{"a":1}}`, "v", "is not a number"),
		"too deep":       reads(strings.Repeat("[", 1e5), "v", "limit of 200"),
		"misspelt where": reads(`{"type":"a","v":1}`, "v", `no line has the field "typ"`, source.Where("typ", "a")),
		"CSV option":     reads("", "v", "no separator or header", source.NoHeader()),
	})
}
