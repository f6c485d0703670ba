package graphs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// release is one version of a job's program. All give the same results. They differ in stages
// that pass values on, in side branches, in names, and in the types of some states and events.
type release struct {
	number   int    // of its types
	seed     uint64 // of its stages
	careless bool   // it has left out the options for its changes
}

func (v release) next(r *rand.Rand) release {
	return release{min(v.number+r.IntN(3), 2), r.Uint64(), r.IntN(6) == 0}
}

// tallyV0 to tallyV2 serve both as states and as events.
type (
	tallyV0 struct {
		N int16
		X float64
	}
	tallyV1 struct { // reordered, widened and added to
		Note  string
		X     float64
		N     int64
		Marks []int
	}
	tallyV2 struct { // converted
		Count int
		Value float64
	}
)

func (t tallyV0) parts() (int, float64) { return int(t.N), t.X }
func (t tallyV1) parts() (int, float64) { return int(t.N), t.X }
func (t tallyV2) parts() (int, float64) { return t.Count, t.Value }

func (v release) options(streams int) (opts []stage.Option) {
	if v.careless {
		return nil
	}
	opts = append(opts, stage.AllowChanges(), stage.Convert(func(old tallyV1) (tallyV2, error) { return tallyV2{int(old.N), old.X}, nil }))
	for i := range streams {
		opts = append(opts, stage.Abandon(fmt.Sprint("side ", i)))
		if v.number > 0 {
			opts = append(opts, stage.Renamed(fmt.Sprint("count ", i), fmt.Sprint("tally ", i)))
		}
	}
	return opts
}

// tamper gives stream i the stages of this release. Shape draws the same in each.
func (v release) tamper(shape *rand.Rand, i int, s stream, want series) stream {
	r := rand.New(rand.NewPCG(v.seed, uint64(i)))
	if shape.IntN(2) == 0 {
		s = s.Named(fmt.Sprint("stream ", i))
	}
	for range max(r.IntN(6)-3, 0) {
		s = stage.MapEach(s, stage.Spec{Name: "Pass", State: stage.Stateless()}, func(x float64) float64 { return x })
	}
	switch name := fmt.Sprint("tally ", i); {
	case shape.IntN(3) > 0:
		return s
	case v.number == 0:
		return tallied(s, want, fmt.Sprint("count ", i), func(n int, x float64) tallyV0 { return tallyV0{int16(n), x} })
	case v.number == 1:
		return tallied(s, want, name, func(n int, x float64) tallyV1 { return tallyV1{"new", x, int64(n), []int{n}} })
	default:
		return tallied(s, want, name, func(n int, x float64) tallyV2 { return tallyV2{n, x} })
	}
}

// branch may give a stream that has a sink a second one, behind a state.
func (v release) branch(i int, s stream) {
	if rand.New(rand.NewPCG(v.seed, uint64(^i))).IntN(4) == 0 {
		side := operators.Scan(s, 0, func(n *int, _ sample) (int, bool) { *n++; return *n, true })
		sink.Discard(side.Named(fmt.Sprint("side ", i)).ReadBy(fmt.Sprint("side ", i)))
	}
}

// tallied passes a stream on through a state and the states of keys, which count its events. If
// they have lost count, it spoils the values.
func tallied[T interface{ parts() (int, float64) }](s stream, want series, name string, of func(n int, x float64) T) stream {
	const keys, spoilt = 5, -1
	counted := operators.Scan(s, of(0, 0), func(state *T, e sample) (event.Keyed[int, T], bool) {
		n, _ := (*state).parts()
		*state = of(n+1, 0)
		if n >= len(want.events) || want.events[n].Index != e.Index {
			e.Value = spoilt
		}
		return event.Keyed[int, T]{Key: n % keys, Value: of(n, e.Value)}, true
	}).Named(name)
	checked := operators.ScanByKey(counted, nil, func(state *T, e event.Event[T]) (float64, bool) {
		before, _ := (*state).parts()
		*state = of(before+1, 0)
		if n, x := e.Value.parts(); n/keys == before {
			return x, true
		}
		return spoilt, true
	})
	return operators.Map(checked, func(v event.Keyed[int, float64]) float64 { return v.Value })
}

// deploy runs a life of the next release. If that is refused, the folder must be as it was, and
// the release before must go on.
func (j *job) deploy(r *rand.Rand, run func() error) error {
	before, err := contents(j.dir)
	if err != nil {
		return err
	}
	earlier := j.release
	j.release = earlier.next(r)
	err = run()
	if err == nil || !strings.Contains(err.Error(), "it is of a different pipeline") {
		j.tally.Deployed++
		return err
	}
	j.tally.Refused++
	after, errAfter := contents(j.dir)
	if errAfter != nil || !maps.Equal(before, after) {
		return errors.Join(errors.New("a start that was refused has changed the folder"), err, errAfter)
	}
	j.release = earlier
	return run()
}

func contents(dir string) (map[string]string, error) {
	files, folder := map[string]string{}, os.DirFS(dir)
	names, err := fs.Glob(folder, "*")
	for _, name := range names {
		data, errRead := fs.ReadFile(folder, name)
		files[name], err = string(data), errors.Join(err, errRead)
	}
	return files, err
}
