package duckdb

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// record is a row of the table r. Its times and prices often tie, and its sums are beyond a float64.
type record struct {
	ID, Key, Order, Kind int
	At, Own              event.Index // when it arrives, and when it happened
	Price, Cents         int64
}

type (
	records = stage.Stream[event.Keyed[int, record]]
	lines   = stage.Stream[string]
)

func madeUp() (all []record) {
	r, at := rand.New(rand.NewPCG(1, 2)), event.Index(1000)
	for id := range 200_000 {
		at += event.Index(r.IntN(3) / 2)
		all = append(all, record{id, r.IntN(1 + r.IntN(200)), r.IntN(60_000), r.IntN(3), at, at - event.Index(r.IntN(2)*r.IntN(400)), r.Int64N(12), 1<<51 + r.Int64N(1000)})
	}
	return all
}

func price(r record) int64 { return r.Price }

var total = window.Of(window.IntSum[int64](), func(r record) int64 { return r.Cents })

func line(cells ...any) string {
	return strings.ReplaceAll(strings.TrimSpace(fmt.Sprintln(cells...)), " ", ",")
}

func shown[T any](s stage.Stream[event.Keyed[int, T]], cells func(at event.Index, v T) string) lines {
	return operators.Map(operators.WithIndex(s), func(e event.Event[event.Keyed[int, T]]) string {
		return line(e.Value.Key, cells(e.Index, e.Value.Value))
	})
}

func period[T any](_ event.Index, p operators.Period[T]) string { return line(p.Start, p.End, p.Value) }

func kind(s records, k int) records {
	return operators.Keep(s, func(v event.Keyed[int, record]) bool { return v.Value.Kind == k })
}

// revised gives each revision as its bar, an equals sign and its value, or none if it is withdrawn.
func revised(buckets operators.Buckets, opts ...operators.Option) func(records) lines {
	return func(s records) lines {
		own := operators.MapValues(s, func(r record) event.Event[record] { return event.Event[record]{Index: r.Own, Value: r} })
		bars, _ := operators.ReviseByKey(own, buckets, total, 400, opts...)
		return shown(bars, func(_ event.Index, r operators.Revision[int64]) string {
			if r.Withdrawn() {
				return line(r.Start, r.End) + "="
			}
			return line(r.Start, r.End) + "=" + line(r.Value)
		})
	}
}

// These are queries of the bars of a column of times.
const (
	fixed    = "SELECT key, %[1]s//100*100 s, s+100, sum(cents) FROM r GROUP BY ALL"
	sliding  = "SELECT key, e-100, e, sum(cents) FROM (SELECT *, (%[1]s//40+1+i)*40 e FROM r, range(3) x(i)) WHERE e-100 <= %[1]s GROUP BY key, e"
	sessions = `SELECT key, min(t), max(t)+30, sum(cents) FROM (SELECT *, sum(new) OVER (PARTITION BY key ORDER BY t, id) n FROM
		(SELECT *, %[1]s t, coalesce(%[1]s - lag(%[1]s) OVER (PARTITION BY key ORDER BY %[1]s, id) >= 30, true)::int AS new FROM r)) GROUP BY key, n`
)

var jobs = []struct {
	name, query string
	wire        func(records) lines
}{
	{"revised bars", fmt.Sprintf(fixed, "own"), revised(operators.Every(100))},
	{"revised sliding bars", fmt.Sprintf(sliding, "own"), revised(operators.Sliding(100, 40), operators.FlushAll())},
	{"revised sessions", fmt.Sprintf(sessions, "own"), revised(operators.Sessions(30))},
	{"periods", fmt.Sprintf(fixed, "came"), func(s records) lines {
		return shown(operators.ResamplePeriodsByKey(s, operators.Every(100), total), period)
	}},
	{"all sliding bars", fmt.Sprintf(sliding, "came"), func(s records) lines {
		return shown(operators.ResamplePeriodsByKey(s, operators.Sliding(100, 40), total, operators.FlushAll()), period)
	}},
	{"sessions", fmt.Sprintf(sessions, "came"), func(s records) lines {
		return shown(operators.ResamplePeriodsByKey(s, operators.Sessions(30), total), period)
	}},
	{"the best records and a filter", `SELECT key, came//100*100+100, first(id ORDER BY price DESC, kind, id), first(id ORDER BY price, id),
		count(*) FILTER (kind = 1) FROM r GROUP BY ALL`, func(s records) lines {
		byKind := func(a, b record) int { return cmp.Compare(a.Kind, b.Kind) }
		ids := window.Combine(window.MaxBy(price, byKind), window.MinBy(price), func(a, b record) string { return line(a.ID, b.ID) })
		ones := window.Only(window.Count[record](), func(r record) bool { return r.Kind == 1 })
		all := window.Combine(ids, ones, func(ids string, n float64) string { return line(ids, n) })
		return shown(operators.ResampleByKey(s, operators.Every(100), all), func(at event.Index, cells string) string { return line(at, cells) })
	}},
	{"the top of sliding bars", `SELECT key, e, array_to_string(list(id ORDER BY price DESC, id)[:3], '-')
		FROM (SELECT *, (came//50+1+i)*50 e FROM r, range(4) x(i)) GROUP BY ALL`, func(s records) lines {
		tops := operators.ResampleByKey(s, operators.Sliding(200, 50), window.TopBy(3, price), operators.FlushAll())
		return shown(tops, func(at event.Index, top []record) string {
			var ids []string
			for _, r := range top {
				ids = append(ids, line(r.ID))
			}
			return line(at, strings.Join(ids, "-"))
		})
	}},
	{"the top keys", `SELECT key, e FROM (SELECT key, came//100*100+100 e, count(*) n FROM r GROUP BY ALL)
		QUALIFY row_number() OVER (PARTITION BY e ORDER BY n DESC, key) <= 5`, func(s records) lines {
		counts := operators.ResampleByKey(s, operators.Every(100), window.Count[record]())
		return shown(operators.Flatten(operators.TopAcross(counts, 5, operators.Ties(cmp.Compare[int]))), func(at event.Index, _ float64) string { return line(at) })
	}},
	{"a join with no bound", "SELECT a.ord, a.id, coalesce(b.id, 0) FROM (FROM r WHERE kind = 0) a LEFT JOIN (FROM r WHERE kind = 1) b USING (ord)", func(s records) lines {
		s = operators.KeyBy(s, func(v event.Keyed[int, record]) (int, record) { return v.Value.Order, v.Value })
		return shown(operators.Join(kind(s, 0), kind(s, 1), operators.Unmatched()), func(_ event.Index, j operators.Joined[record, record]) string {
			return line(j.Left.ID, j.Right.ID)
		})
	}},
	{"a join of bars", `SELECT key, came//100*100+100, count(*) FILTER (kind = 0) a, count(*) FILTER (kind = 1) FROM r GROUP BY ALL HAVING a > 0`, func(s records) lines {
		counts := func(k int) stage.Stream[event.Keyed[int, float64]] {
			return operators.ResampleByKey(kind(s, k), operators.Every(100), window.Count[record]())
		}
		return shown(operators.JoinWithin(counts(0), counts(1), 0, 0, operators.Unmatched()), func(at event.Index, j operators.Joined[float64, float64]) string {
			if !j.Found {
				j.Right = 0
			}
			return line(at, j.Left, j.Right)
		})
	}},
	{"a window with its own end", `SELECT a.key, a.id, coalesce(sum(b.cents), 0) FROM (FROM r WHERE kind = 0) a LEFT JOIN (FROM r WHERE kind = 1) b
		ON a.key = b.key AND b.came BETWEEN a.came AND a.came + 9*a.price GROUP BY a.key, a.id`, func(s records) lines {
		sums := operators.WindowUntil(kind(s, 0), kind(s, 1), func(r record) event.Index { return r.At + event.Index(9*r.Price) }, total, operators.FlushAll())
		return shown(sums, func(_ event.Index, w operators.Windowed[record, int64]) string { return line(w.Left.ID, w.Value) })
	}},
	{"three streams in one struct", `SELECT key, id, b, c FROM (SELECT *, coalesce(max(id) FILTER (kind = 1) OVER w, 0) b, coalesce(max(id) FILTER (kind = 2) OVER w, 0) c
		FROM r WINDOW w AS (PARTITION BY key ORDER BY came)) WHERE kind = 0`, func(s records) lines {
		var fields []operators.Field[int, [3]record]
		for k := range 3 {
			fields = append(fields, operators.Into(kind(s, k), func(all *[3]record) *record { return &all[k] }))
		}
		return shown(operators.CombineByKey(fields, operators.OnFirst()), func(_ event.Index, all [3]record) string { return line(all[0].ID, all[1].ID, all[2].ID) })
	}},
	{"interpolation", `SELECT key, g, floor(1e6 * CASE WHEN g = came THEN price ELSE p + (price - p) * ((g - t)::double / (came - t)) END + 0.25)::bigint
		FROM (SELECT *, unnest(range(CASE WHEN came - t <= 60 THEN t//25*25+25 ELSE (came+24)//25*25 END, came+1, 25)) g
		FROM (SELECT *, lag(came) OVER w t, lag(price) OVER w p FROM r WINDOW w AS (PARTITION BY key ORDER BY id)))`, func(s records) lines {
		points := operators.InterpolateByKey(operators.MapValues(s, func(r record) float64 { return float64(r.Price) }), operators.Every(25), 60)
		return shown(points, func(_ event.Index, e event.Event[float64]) string {
			return line(e.Index, int64(math.Floor(1e6*e.Value+0.25)))
		})
	}},
}

func TestAgainstDuckDB(t *testing.T) {
	duckdb := os.Getenv("BRAID_DUCKDB")
	if duckdb == "" {
		t.Skip("BRAID_DUCKDB does not name a duckdb program")
	}
	all, path := madeUp(), filepath.Join(t.TempDir(), "r.csv")
	text := []string{"id,key,ord,kind,came,own,price,cents"}
	var index []event.Index
	for _, r := range all {
		index = append(index, r.At)
		text = append(text, line(r.ID, r.Key, r.Order, r.Kind, r.At, r.Own, r.Price, r.Cents))
	}
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(text, "\n")), 0o600))

	for _, job := range jobs {
		t.Run(job.name, func(t *testing.T) {
			command := exec.CommandContext(t.Context(), duckdb, "-csv", "-noheader", "-c", "CREATE TABLE r AS FROM 'r.csv'; "+job.query)
			command.Dir = filepath.Dir(path)
			output, err := command.CombinedOutput()
			require.NoError(t, err, "%.1000s", output)
			want := slices.Sorted(strings.FieldsSeq(string(output)))

			p := stage.NewPipeline()
			s := source.Indexed(p, all, index)
			results := sink.Collect(job.wire(operators.KeyBy(s, func(r record) (int, record) { return r.Key, r })))
			require.NoError(t, p.Run(t.Context()))
			got := slices.Sorted(slices.Values(standing(results.Values())))
			for i := range min(len(want), len(got)) {
				if want[i] != got[i] {
					require.Equal(t, want[i], got[i], "row %d", i)
				}
			}
			require.Equal(t, len(want), len(got), "rows")
			require.Greater(t, len(got), 3000)
		})
	}
}

// standing replaces revisions by the last of each bar.
func standing(results []string) (rows []string) {
	bars := map[string]string{}
	for _, result := range results {
		switch bar, value, isRevision := strings.Cut(result, "="); {
		case !isRevision:
			rows = append(rows, result)
		case value == "":
			delete(bars, bar)
		default:
			bars[bar] = bar + "," + value
		}
	}
	return slices.AppendSeq(rows, maps.Values(bars))
}
