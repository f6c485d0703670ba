package golden

import (
	"context"
	"errors"
	"time"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type (
	floats = stage.Stream[float64]
	sample = event.Event[float64]
	result = *sink.Collected[string]
	wiring func(*feeds) result
)

const second = time.Second

var (
	sum   = window.ExpandingSum()
	hours = Schedule{Zone: time.UTC, Open: "00:00:05", Close: "00:00:50"}
)

var cases = map[string]wiring{
	"apply":         func(f *feeds) result { return shown(Apply(f.a(), window.RollingSum(5))) },
	"apply-field":   func(f *feeds) result { return shown(ApplyField(f.a(), twice, window.RollingMax(7*second))) },
	"apply-columns": func(f *feeds) result { return shown(Select(ApplyColumns(rows(f), sum), 1, 0)) },
	"scan":          func(f *feeds) result { return shown(Scan(f.a(), 0, total)) },
	"take":          func(f *feeds) result { return shown(Take(f.a(), 30)) },
	"delay":         func(f *feeds) result { return shown(Merge(Delay(f.a(), 9*second), f.b())) },
	"split":         func(f *feeds) result { return shown(Split(Merge(f.a(), f.b()), 2)[1]) },
	"combine":       func(f *feeds) result { return shown(CombineLatest2(f.a(), f.b())) },
	"combine-rows":  func(f *feeds) result { return shown(rows(f)) },
	"lockstep":      lockstep,
	"filter":        func(f *feeds) result { return shown(Filter(f.a(), GreaterThan(f.b(), 4))) },
	"as-of":         func(f *feeds) result { return shown(AsOf(f.a(), f.b(), Initial(7.0), NotPastEnd())) },
	"concat":        func(f *feeds) result { return shown(Concat(Take(f.a(), 5), Delay(f.b(), time.Minute))) },
	"replay":        func(f *feeds) result { return shown(Replay(f.a(), 1)) },
	"seam":          seam,
	"control":       control,
	"loop":          loop,
	"calls":         calls,

	"bars":           func(f *feeds) result { return shown(Resample(f.a(), Every(10*second), window.OHLC(), FillCarry())) },
	"bars-daily":     func(f *feeds) result { return shown(Resample(f.a(), Daily(time.UTC), sum)) },
	"bars-forming":   func(f *feeds) result { return shown(ResampleForming(f.a(), Every(10*second), sum)) },
	"bars-count":     func(f *feeds) result { return shown(Resample(f.a(), ByCount(6), sum)) },
	"bars-threshold": thresholdBars,
	"bars-clock":     func(f *feeds) result { return shown(Resample(f.a(), ByClock(f.b()), sum)) },
	"bars-hours":     func(f *feeds) result { return shown(Resample(f.a(), EveryDuring(10*second, hours), sum)) },
	"bars-by-key":    func(f *feeds) result { return shown(ResampleByKey(keyed(f.a()), Every(10*second), sum, FillNaN())) },
	"sliding":        func(f *feeds) result { return shown(ResampleByKey(keyed(f.a()), Sliding(12*second, 4*second), sum)) },
	"sessions":       func(f *feeds) result { return shown(ResampleByKey(keyed(f.a()), Sessions(5*second), sum)) },
	"reset-at-open":  func(f *feeds) result { return shown(Apply(During(f.a(), hours), ResetAtOpen(sum, hours))) },
	"apply-by-key":   func(f *feeds) result { return shown(ApplyByKey(keyed(f.a()), window.RollingSum(3))) },
	"scan-by-key":    func(f *feeds) result { return shown(ScanByKey(keyed(f.a()), nil, total, ExpireAfter(8*second))) },
	"as-of-by-key":   func(f *feeds) result { return shown(AsOfByKey(keyed(f.a()), keyed(f.b()))) },
	"silence":        func(f *feeds) result { return shown(Silence(keyed(f.a()), 4*second, []int{9})) },
	"process-by-key": process,
	"join-within": func(f *feeds) result {
		return shown(JoinWithin(keyed(f.a()), keyed(f.b()), 3*second, 5*second, Unmatched()))
	},
	"window-join": func(f *feeds) result { return shown(WindowJoin(f.a(), f.b(), 3*second, 5*second, sum)) },
	"window-join-key": func(f *feeds) result {
		return shown(WindowJoinByKey(keyed(f.a()), keyed(f.b()), 3*second, 5*second, sum))
	},
	"throttle": func(f *feeds) result { return shown(Throttle(keyed(f.a()), 7*second)) },
	"sustained": func(f *feeds) result {
		return shown(Sustained(keyed(f.a()), func(x float64) bool { return x > 2 }, 4*second))
	},
	"across": func(f *feeds) result { return shown(RankAcross(keyed(f.a()), MaxAge(6*second))) },

	"sections":       func(f *feeds) result { return shown(Flatten(Across(keyed(f.a())))) },
	"top-across":     func(f *feeds) result { return shown(TopAcross(keyed(f.a()), 2)) },
	"mean-across":    func(f *feeds) result { return shown(MeanAcross(keyed(f.a()))) },
	"zscore-across":  func(f *feeds) result { return shown(ZscoreAcross(keyed(f.a()))) },
	"bars-weekly":    func(f *feeds) result { return shown(Resample(f.a(), Weekly(time.UTC), sum)) },
	"bars-monthly":   func(f *feeds) result { return shown(Resample(f.a(), Monthly(time.UTC), sum)) },
	"forming-by-key": func(f *feeds) result { return shown(ResampleFormingByKey(keyed(f.a()), Every(10*second), sum)) },
	"history":        history,
	"stateless":      stateless,
	"masks":          masks,
	"flat-map":       flatMap,
	"own-state":      func(f *feeds) result { return shown(Scan(f.a(), newLedger(0), book)) },
	"own-states":     func(f *feeds) result { return shown(ScanByKey(keyed(f.a()), newLedger, book)) },
	"own-stepper":    func(f *feeds) result { return shown(ApplyByKey(keyed(f.a()), lastThree)) },
	"time-keys":      timeKeys,
}

func twice(x float64) float64 { return 2 * x }

func total(sum *float64, e sample) (float64, bool) {
	*sum += e.Value
	return *sum, true
}

func rows(f *feeds) stage.Stream[event.Row] { return CombineLatest([]floats{f.a(), f.b()}) }

func keyed(s floats) stage.Stream[event.Keyed[int, float64]] {
	return KeyBy(s, func(x float64) (int, float64) { return int(x) % 3, x })
}

func lockstep(f *feeds) result {
	a := f.a()
	return shown(Zip(a, Add(a, Mul(a, 2))))
}

func thresholdBars(f *feeds) result {
	a := f.a()
	return shown(Resample(a, ByThreshold(a, 30), sum))
}

func seam(f *feeds) result {
	a := f.a()
	s, _ := HistoryThenLiveTagged(Take(a, 25), a, func(x, y float64) bool { return x == y })
	return shown(s)
}

// control sets the value only in the run that is stored, or in one with no
// checkpoints, so a resumed run must find it in the checkpoint.
func control(f *feeds) result {
	limit := NewSetting(80)
	if !f.resuming {
		limit.Set(70)
	}
	return shown(Control(f.a(), limit))
}

func loop(f *feeds) result {
	part := Part[float64, float64, float64, float64]{
		OnInput: func(heard *float64, e sample, send func(float64) error) error { return send(*heard + e.Value) },
		OnMessage: func(heard *float64, e sample, _ func(float64) error) error {
			*heard = e.Value
			return nil
		},
	}
	return shown(Merge(Loop(f.a(), part, part, 4*second)))
}

// calls takes two seconds for each call, so some are under way at the checkpoint.
func calls(f *feeds) result {
	ok, failed := TryMap(f.a(), func(_ context.Context, x float64) (float64, error) {
		time.Sleep(2 * second)
		if x == 4 {
			return 0, errors.New("declined")
		}
		return x, nil
	}, Workers(2))
	values := Map(failed, func(f Failure[float64]) float64 { return f.Value })
	return shown(MapBatches(Merge(ok, values), 4, time.Minute, func(_ context.Context, batch []event.Tagged[float64]) ([]event.Tagged[float64], error) {
		return batch, nil
	}))
}

func process(f *feeds) result {
	type key = Key[int, float64, float64]
	return shown(ProcessByKey(keyed(f.a()), Handlers[int, float64, float64, float64]{
		OnEvent: func(k *key, e sample) error {
			k.State += e.Value
			k.SetTimer(e.Index + event.Index(6*second))
			return nil
		},
		OnTimer: func(k *key, _ event.Index) error {
			k.Emit(k.State)
			return nil
		},
	}))
}

func history(f *feeds) result {
	a := f.a()
	s, _ := HistoryThenLive(Take(a, 25), a, func(x, y float64) bool { return x == y })
	return shown(s)
}

func stateless(f *feeds) result {
	small := func(x float64) bool { return x < 6 }
	yes, no := Partition(Dropna(Column(rows(f), 1)), small)
	return shown(WithIndex(MapValues(keyed(Concat(Keep(yes, small), Delay(no, time.Hour))), twice)))
}

func masks(f *feeds) result {
	a := f.a()
	odd := Or(And(IsFinite(a), Not(IsNan(a))), Equal(a, 3))
	between := Sub(LessThan(a, 8), Add(LessEqual(a, 2), Mul(GreaterEqual(a, 9), NotEqual(a, 10))))
	return shown(Where(odd, Div(a, 2), between))
}

// flatMap is in the middle of a call at the checkpoint.
func flatMap(f *feeds) result {
	return shown(FlatMap(f.a(), func(_ context.Context, x float64, emit func(float64) error) error {
		for page := range 7 {
			time.Sleep(900 * time.Millisecond)
			if err := emit(100*x + float64(page)); err != nil {
				return err
			}
		}
		return nil
	}))
}

func timeKeys(f *feeds) result {
	byDay := KeyBy(f.a(), func(x float64) (time.Time, float64) { return time.Unix(86400*int64(x), 0).UTC(), x })
	return shown(ScanByKey(byDay, nil, total))
}
