package parquet_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"net/netip"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// writeAll writes values on a stream of times, whose rows have the names x and y. It
// checks that the three formats give the columns that are wanted, and returns the
// Parquet file.
func writeAll[T any](t *testing.T, values []T, want string) parquet.File {
	t.Helper()
	var csv, jsonl strings.Builder
	path, p := tempFile(t), stage.NewPipeline()
	s := source.Indexed(p, values, make([]event.Index, len(values)), source.Times(), source.Columns("x", "y"))
	sink.CSVTo(s, &csv)
	sink.JSONLTo(s, &jsonl)
	parquet.Write(s, path)
	require.NoError(t, p.Run(t.Context()))

	header, _, _ := strings.Cut(csv.String(), "\n")
	assert.Equal(t, want, strings.ReplaceAll(header, ",", " "), "CSV")
	object, _, _ := strings.Cut(jsonl.String(), "\n")
	keys := strings.Join(regexp.MustCompile(`"\w+":`).FindAllString(object, -1), " ")
	assert.Equal(t, want, strings.NewReplacer(`"`, "", ":", "").Replace(keys), "JSON Lines")
	columns, _ := describe(t, path)
	assert.Equal(t, want, regexp.MustCompile(`:\S+`).ReplaceAllString(columns, ""), "Parquet")
	return parquet.File{Path: path}
}

// checkRoundTrip is writeAll for many copies of values, which must read back.
func checkRoundTrip[T any](t *testing.T, want string, values ...T) {
	t.Helper()
	var many []T
	for len(many) < 9000 {
		many = append(many, values...)
	}
	got, err := readStructs[T](t, writeAll(t, many, want), source.Columns("x", "y"))
	require.NoError(t, err)
	require.Equal(t, many, got.Values())
}

func TestEveryFormatNamesAndFlattensAlike(t *testing.T) {
	t.Parallel()
	type side struct {
		Price float64
		Size  *int
		Venue string
	}
	type quote struct {
		Bid, Ask *side
		Depth    [2]struct{ N uint8 }
		Last     **time.Time
	}
	type texts struct {
		Host    netip.Addr
		Mask    *net.IP
		Version version
		Level   slog.Level
		Err     *error
	}
	checkRoundTrip(t, "time key x y", event.Keyed[string, event.Row]{Key: "a", Value: event.Row{1, 2}}, event.Keyed[string, event.Row]{Value: event.Row{3, 4}})
	checkRoundTrip(t, "time a_x a_y b_x b_y", event.Pair[event.Row, *event.Row]{A: event.Row{1, 2}, B: &event.Row{3, 4}})
	checkRoundTrip(t, "time x y", event.Row{1, 2})
	checkRoundTrip(t, "time value_0 value_1", [2]float64{1, 2})
	checkRoundTrip(t, "time price size venue", &side{1, new(2), "v"}, nil, &side{})
	checkRoundTrip(t, "time bid_price bid_size bid_venue ask_price ask_size ask_venue depth_0_n depth_1_n last",
		quote{Bid: &side{1, new(2), "v"}}, quote{Ask: &side{Price: 3}, Depth: [2]struct{ N uint8 }{{4}, {5}}, Last: new(&start)}, quote{})
	checkRoundTrip(t, "time host mask version level err",
		texts{netip.IPv6Loopback(), new(net.ParseIP("::2")), version{1, 2}, slog.LevelWarn, new(errors.New("late"))}, texts{})
}

func TestIndexesInAValueFollowTheStream(t *testing.T) {
	type marks struct {
		operators.Match[int8, operators.Quiet]
		Until *event.Index
	}
	values := []marks{{Until: new(event.Index(math.MinInt64))}, {Match: operators.Match[int8, operators.Quiet]{Right: operators.Quiet{Since: 5}, Age: 7}}}
	checkRoundTrip(t, "time left silent since found age until", values...)
	columns, _ := describe(t, writeAll(t, values, "time left silent since found age until").Path)
	assert.Regexp(t, `since:TIMESTAMP\S+ found:BOOLEAN age:INT\(64,true\) until:TIMESTAMP`, columns)

	path, err := writeSlice(t, values, "")
	require.NoError(t, err)
	columns, _ = describe(t, path)
	assert.NotContains(t, columns, "TIMESTAMP")
}

type statusError int

func (e statusError) Error() string { return fmt.Sprint("status ", int(e)) }

type brokenText struct{ broken bool }

func (b brokenText) MarshalText() ([]byte, error) {
	if b.broken {
		return nil, io.ErrNoProgress
	}
	return nil, nil
}

func TestErrorsOfEveryTypeAreText(t *testing.T) {
	type failed struct {
		Net    net.Error
		Status statusError
	}
	file := writeAll(t, []failed{{net.UnknownNetworkError("x"), 404}, {}}, "time net status")
	type texts struct{ Net, Status *string }
	got, err := readStructs[texts](t, file)
	require.NoError(t, err)
	assert.Equal(t, []texts{{new("unknown network x"), new("status 404")}, {nil, new("status 0")}}, got.Values())
	assert.ErrorContains(t, failure(readStructs[failed](t, file)), "make the field an error or a string")
}

func TestWhatDoesNotFlattenOrReadBackIsNamed(t *testing.T) {
	_, err := writeSlice(t, []brokenText{{}, {true}}, "")
	assert.ErrorContains(t, err, `row 1, column "value": `+io.ErrNoProgress.Error())
	_, err = writeSlice(t, []*event.Keyed[int, event.Row]{{Value: event.Row{1}}, nil}, "")
	assert.ErrorContains(t, err, "row 1: the row has 0 columns")

	type loose struct {
		A *float64
		B *int
		C string
	}
	file := writeAll(t, []loose{{B: new(1)}, {A: new(2.0)}}, "time a b c")
	assert.ErrorContains(t, failure(readStructs[event.Keyed[string, event.Row]](t, file)), "source.Columns")
	assert.ErrorContains(t, failure(readStructs[struct{ C brokenText }](t, file)), "UnmarshalText")
	assert.ErrorContains(t, failure(readStructs[struct{ C netip.AddrPort }](t, writeAll(t, []loose{{C: "x"}}, "time a b c"))), `row 0, column "c"`)
	assert.ErrorContains(t, failure(readStructs[*struct{ A, B int }](t, writeAll(t, []struct{ A, B *int }{{B: new(1)}}, "time a b"))),
		`row 0, column "a": a null does not fit type int`)
	floats, err := readStructs[*struct{ A, B float64 }](t, file)
	require.NoError(t, err)
	assert.Equal(t, "&{NaN 1} &{2 NaN}", fmt.Sprint(floats.Values()[0], floats.Values()[1]))
	rows, err := readStructs[event.Row](t, file, source.Columns("b", "a"))
	require.NoError(t, err)
	assert.Equal(t, "[[1 NaN] [NaN 2]]", fmt.Sprint(rows.Values()))
}

func TestAPathThatIsAppendedToIsNotReplaced(t *testing.T) {
	path, p := filepath.Join(t.TempDir(), "out"), stage.NewPipeline()
	s := source.Slice(p, []float64{1})
	sink.CSV(s, path, sink.Append())
	parquet.Write(s, path)
	assert.ErrorContains(t, p.Run(t.Context()), "another replaces it")
	assert.NoFileExists(t, path)
}
