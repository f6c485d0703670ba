package operators_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type meterReading struct {
	Meter string
	At    event.Index
	Used  float64
}

func byMeter(p pipeline, all ...meterReading) stage.Stream[event.Keyed[string, event.Event[float64]]] {
	arrivals := source.Slice(p, all)
	readings := operators.KeyBy(arrivals, func(r meterReading) (string, event.Event[float64]) {
		return r.Meter, event.Event[float64]{Index: r.At, Value: r.Used}
	})
	return readings
}

func ExampleReviseByKey() {
	p := stage.NewPipeline()
	readings := byMeter(p, meterReading{"a", 3, 1}, meterReading{"a", 12, 10}, meterReading{"a", 5, 2}, meterReading{"a", 25, 100}, meterReading{"a", 4, 4})
	sums, tooLate := operators.ReviseByKey(readings, operators.Every(10), window.ExpandingSum(), 15)
	late := sink.Collect(tooLate)
	printAll(p, sums)
	fmt.Println("too late:", late.Values())
	// Output:
	// 1: {Key:a Value:{Start:0 End:10 N:0 Value:1}}
	// 2: {Key:a Value:{Start:0 End:10 N:1 Value:3}}
	// 3: {Key:a Value:{Start:10 End:20 N:0 Value:10}}
	// 5: {Key:a Value:{Start:20 End:30 N:0 Value:100}}
	// too late: [{a {4 4}}]
}

func ExampleRevision_Withdrawn() {
	p := stage.NewPipeline()
	readings := byMeter(p, meterReading{"a", 0, 1}, meterReading{"a", 8, 2}, meterReading{"a", 20, 4}, meterReading{"a", 4, 8})
	sessions, _ := operators.ReviseByKey(readings, operators.Sessions(5), window.ExpandingSum(), 100)
	sink.Func(sessions, func(e event.Event[event.Keyed[string, operators.Revision[float64]]]) error {
		if s := e.Value.Value; s.Withdrawn() {
			fmt.Println("delete", s.Start, s.End)
		} else {
			fmt.Println("upsert", s.Start, s.End, s.Value)
		}
		return nil
	})
	mustRun(p)
	// Output:
	// upsert 0 5 1
	// upsert 8 13 2
	// delete 0 5
	// delete 8 13
	// upsert 0 13 11
	// upsert 20 25 4
}

func ExampleCloseAfter() {
	p := stage.NewPipeline()
	readings := byMeter(p, meterReading{"a", 3, 1}, meterReading{"b", 1, 1}, meterReading{"b", 2, 1}, meterReading{"b", 3, 1})
	sums, _ := operators.ReviseByKey(readings, operators.Every(10), window.ExpandingSum(), 15, operators.CloseAfter(2))
	printAll(p, sums)
	// Output:
	// 2: {Key:a Value:{Start:0 End:10 N:0 Value:1}}
	// 4: {Key:b Value:{Start:0 End:10 N:0 Value:3}}
}

// of is a stream of one key.
func of[T any](p pipeline, key string, values []T, index ...event.Index) stage.Stream[event.Keyed[string, T]] {
	return operators.KeyBy(source.Indexed(p, values, index), func(v T) (string, T) { return key, v })
}

func ExampleMapContextByKey() {
	p := stage.NewPipeline()
	type payment = event.Keyed[string, int]
	payments := source.Slice(p, []payment{{Key: "ada", Value: 5}, {Key: "bob", Value: 7}, {Key: "ada", Value: -3}})
	balances := map[string]*int{"ada": new(0), "bob": new(0)}
	book := func(_ context.Context, account string, amount int) (int, error) {
		*balances[account] += amount // no other call has this account now
		return *balances[account], nil
	}
	booked := operators.MapContextByKey(payments, book, operators.Workers(16))
	printAll(p, booked)
	// Output:
	// 0: {Key:ada Value:5}
	// 1: {Key:bob Value:7}
	// 2: {Key:ada Value:2}
}

func ExampleResamplePeriods() {
	p := stage.NewPipeline()
	printAll(p, operators.ResamplePeriods(numbered(p, 1, 4, 25), operators.Every(10), window.ExpandingSum()))
	// Output:
	// 10: {Start:0 End:10 Value:3}
	// 30: {Start:20 End:30 Value:3}
}

func ExampleResamplePeriodsByKey() {
	p := stage.NewPipeline()
	clicks := of(p, "ada", []string{"/", "/cart", "/"}, 1, 4, 50)
	visits := operators.ResamplePeriodsByKey(clicks, operators.Sessions(30), window.Count[string]())
	printAll(p, visits)
	// Output:
	// 34: {Key:ada Value:{Start:1 End:34 Value:2}}
	// 80: {Key:ada Value:{Start:50 End:80 Value:1}}
}

func ExampleFlushAll() {
	p := stage.NewPipeline()
	printAll(p, operators.Resample(numbered(p, 1, 12), operators.Sliding(30, 10), window.ExpandingSum(), operators.FlushAll()))
	// Output:
	// 10: 1
	// 20: 3
	// 30: 3
	// 40: 2
}

func ExampleJoin() {
	p := stage.NewPipeline()
	type row = event.Keyed[int, string] // keyed by the customer's id
	orders := source.Slice(p, []row{{Key: 1, Value: "tea"}, {Key: 3, Value: "jam"}, {Key: 1, Value: "cups"}})
	customers := source.Slice(p, []row{{Key: 2, Value: "bob"}, {Key: 1, Value: "ada"}})
	placed := operators.Join(orders, customers, operators.Unmatched())
	printAll(p, placed)
	// Output:
	// 0: {Key:1 Value:{Left:tea Right:ada Found:true LeftIndex:0 RightIndex:1}}
	// 1: {Key:1 Value:{Left:cups Right:ada Found:true LeftIndex:2 RightIndex:1}}
	// 2: {Key:3 Value:{Left:jam Right: Found:false LeftIndex:1 RightIndex:0}}
}

func ExampleJoinWithin_bars() {
	p := stage.NewPipeline()
	views := operators.ResampleByKey(of(p, "tea", []int{1, 1, 1}, 1, 2, 15), operators.Every(10), window.Count[int]())
	sales := operators.ResampleByKey(of(p, "tea", []int{1}, 7), operators.Every(10), window.Count[int]())
	both := operators.JoinWithin(views, sales, 0, 0, operators.Unmatched())
	printAll(p, both)
	// Output:
	// 10: {Key:tea Value:{Left:2 Right:1 Found:true LeftIndex:10 RightIndex:10}}
	// 20: {Key:tea Value:{Left:1 Right:NaN Found:false LeftIndex:20 RightIndex:0}}
}

func ExampleWindowUntil() {
	p := stage.NewPipeline()
	type auction struct{ Closes event.Index }
	type bid struct {
		Bidder string
		Price  int
	}
	auctions := of(p, "vase", []auction{{Closes: 20}}, 5)
	bids := of(p, "vase", []bid{{"ada", 10}, {"bob", 30}, {"ada", 99}}, 8, 20, 21)
	winners := operators.WindowUntil(auctions, bids,
		func(a auction) event.Index { return a.Closes },
		window.MaxBy(func(b bid) int { return b.Price }))
	printAll(p, winners)
	// Output:
	// 20: {Key:vase Value:{Left:{Closes:20} At:5 Value:{Bidder:bob Price:30}}}
}

type machine struct {
	Celsius float64
	Mode    string
	Jobs    int
}

func machines(p pipeline) []operators.Field[string, machine] {
	temperatures, modes, jobs := of(p, "m1", []float64{40, 45}, 1, 3), of(p, "m1", []string{"idle", "busy"}, 1, 4), of(p, "m1", []int{7}, 2)
	fields := []operators.Field[string, machine]{
		operators.Into(temperatures, func(m *machine) *float64 { return &m.Celsius }),
		operators.Into(modes, func(m *machine) *string { return &m.Mode }),
		operators.Into(jobs, func(m *machine) *int { return &m.Jobs }),
	}
	return fields
}

func ExampleCombineByKey() {
	p := stage.NewPipeline()
	fields := machines(p)
	states := operators.CombineByKey(fields)
	printAll(p, states)
	// Output:
	// 2: {Key:m1 Value:{Celsius:40 Mode:idle Jobs:7}}
	// 3: {Key:m1 Value:{Celsius:45 Mode:idle Jobs:7}}
	// 4: {Key:m1 Value:{Celsius:45 Mode:busy Jobs:7}}
}

func ExampleOnFirst() {
	p := stage.NewPipeline()
	printAll(p, operators.CombineByKey(machines(p), operators.OnFirst()))
	// Output:
	// 1: {Key:m1 Value:{Celsius:40 Mode:idle Jobs:0}}
	// 3: {Key:m1 Value:{Celsius:45 Mode:idle Jobs:7}}
}

func ExampleApplyFieldByKey() {
	p := stage.NewPipeline()
	states := of(p, "m1", []machine{{40, "idle", 0}, {50, "busy", 1}}, 1, 2)
	smoothed := operators.ApplyFieldByKey(states, func(m machine) float64 { return m.Celsius }, window.ExpandingMean())
	printAll(p, smoothed)
	// Output:
	// 1: {Key:m1 Value:{A:{Celsius:40 Mode:idle Jobs:0} B:40}}
	// 2: {Key:m1 Value:{A:{Celsius:50 Mode:busy Jobs:1} B:45}}
}

func ExampleInterpolateByKey() {
	p := stage.NewPipeline()
	levels := of(p, "tank", []float64{10, 50, 0}, 5, 25, 100)
	points := operators.InterpolateByKey(levels, operators.Every(10), 30)
	printAll(p, points)
	// Output:
	// 25: {Key:tank Value:{Index:10 Value:20}}
	// 25: {Key:tank Value:{Index:20 Value:40}}
	// 100: {Key:tank Value:{Index:100 Value:0}}
}

func ExampleTies() {
	p := stage.NewPipeline()
	type count = event.Keyed[string, float64]
	counts := source.Indexed(p, []count{{Key: "tea", Value: 2}, {Key: "jam", Value: 2}}, []event.Index{10, 10})
	printAll(p, operators.TopAcross(counts, 1, operators.Ties(strings.Compare)))
	// Output:
	// 10: [{Key:jam Value:2}]
}
