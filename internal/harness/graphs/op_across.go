package graphs

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
)

type (
	member  = event.Keyed[int, float64]
	members = stage.Stream[member]
)

// sectionStatistic is an operator that is built on Across, written twice.
type sectionStatistic struct {
	name  string
	wire  func(members, ...operators.Option) stream
	model func(section []member) []float64
}

var sectionStatistics = []sectionStatistic{
	{"Across", func(s members, opts ...operators.Option) stream {
		return operators.Map(operators.Across(s, opts...), mixSection)
	}, func(section []member) []float64 { return []float64{mixSection(section)} }},

	{"TopAcross", func(s members, opts ...operators.Option) stream {
		return operators.Map(operators.TopAcross(s, 2, opts...), mixSection)
	}, func(section []member) []float64 {
		top := numbersIn(section)
		slices.SortStableFunc(top, func(a, b member) int { return cmp.Compare(b.Value, a.Value) })
		return []float64{mixSection(top[:min(2, len(top))])}
	}},

	{"MeanAcross", func(s members, opts ...operators.Option) stream {
		return operators.Map(operators.MeanAcross(s, opts...), coarse)
	}, func(section []member) []float64 { return []float64{coarse(meanOf(section))} }},

	{"RankAcross", func(s members, opts ...operators.Option) stream {
		return unkeyed(operators.RankAcross(s, opts...), coarse)
	}, forEachMember(func(x float64, numbers []member) float64 {
		rank := 0.5 + 0*x // NaN if x is
		for _, other := range numbers {
			rank += bit(other.Value < x) + bit(other.Value == x)/2
		}
		return rank
	})},

	{"ZscoreAcross", func(s members, opts ...operators.Option) stream {
		return unkeyed(operators.ZscoreAcross(s, opts...), coarse)
	}, forEachMember(func(x float64, numbers []member) float64 {
		mean, squares := meanOf(numbers), 0.0
		for _, other := range numbers {
			squares += (other.Value - mean) * (other.Value - mean)
		}
		return (x - mean) / math.Sqrt(squares/float64(len(numbers)-1))
	})},
}

// coarse makes a whole number of a statistic. Its steps lie at no simple fraction
// or root, so that rounding errors do not show.
func coarse(x float64) float64 { return math.Floor(math.Pi*x + 20.123) }

func mixSection(section []member) (mixed float64) {
	for _, m := range section {
		mixed = mix(mixed, float64(m.Key), m.Value)
	}
	return mixed
}

func numbersIn(section []member) []member {
	return slices.DeleteFunc(slices.Clone(section), func(m member) bool { return math.IsNaN(m.Value) })
}

func meanOf(section []member) float64 {
	numbers, sum := numbersIn(section), 0.0
	for _, m := range numbers {
		sum += m.Value
	}
	return sum / float64(len(numbers))
}

func forEachMember(statistic func(x float64, numbers []member) float64) func([]member) []float64 {
	return func(section []member) (out []float64) {
		for _, m := range section {
			out = append(out, timerKeys.mix(m.Key, coarse(statistic(m.Value, numbersIn(section)))))
		}
		return out
	}
}

func acrossOp(r *rand.Rand) op {
	statistic := sectionStatistics[r.IntN(len(sectionStatistics))]
	age, idle := event.Index(r.IntN(1<<r.IntN(6))), event.Index(r.IntN(1<<r.IntN(12)))
	return op{
		name: statistic.name, inputs: 1, indexed: true,
		wire: func(in []stream) stream {
			return statistic.wire(timerKeys.stream(in[0]), operators.MaxAge(age), operators.ExpireAfter(idle))
		},
		model: func(in []series) series {
			out, events := in[0].emptied(), in[0].events
			var order []int
			latest := map[int]sample{}
			for i, e := range events {
				order = slices.DeleteFunc(order, func(key int) bool { return e.Index-latest[key].Index > idle })
				key := timerKeys.of(e.Value)
				latest[key] = e
				if !slices.Contains(order, key) {
					order = append(order, key)
				}
				if i+1 < len(events) && events[i+1].Index == e.Index {
					continue
				}
				var section []member
				for _, key := range order {
					if e.Index-latest[key].Index <= age {
						section = append(section, member{Key: key, Value: latest[key].Value})
					}
				}
				for _, v := range statistic.model(section) {
					out.add(e.Index, v)
				}
			}
			return out
		},
	}
}
