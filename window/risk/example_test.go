package risk_test

import (
	"fmt"
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/risk"
)

func ExampleSharpe() {
	returns := []float64{0.01, -0.01, 0.03}
	out, err := risk.Sharpe(3, 4).Slice(returns)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN 1.00] <nil>
}

func ExampleDownsideDeviation() {
	returns := []float64{0.01, -0.01, 0.03}
	out, err := risk.DownsideDeviation(3, 0).Slice(returns)
	fmt.Printf("%.4f %v\n", out, err)
	// Output: [NaN NaN 0.0058] <nil>
}

func ExampleSortino() {
	returns := []float64{0.01, -0.01, 0.03}
	out, err := risk.Sortino(3, 1, 0).Slice(returns)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN 1.73] <nil>
}

func ExampleOmega() {
	returns := []float64{0.01, -0.01, 0.03}
	out, err := risk.Omega(3, 0).Slice(returns)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN 4.00] <nil>
}

func ExampleCVaR() {
	out, err := risk.CVaR(4, 0.5).Slice([]float64{0.02, -0.01, 0.03, -0.05})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", out[len(out)-1])
	// Output: 0.03
}

func ExampleRollingMaxDrawdown() {
	fmt.Println(risk.RollingMaxDrawdown(3).Slice([]float64{100, 80, 90, 99}))
	// Output: [NaN NaN -0.2 0] <nil>
}

func ExampleCalmar() {
	returns := []float64{0.01, -0.01, 0.03}
	out, err := risk.Calmar(3, 12).Slice(returns)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN 12.00] <nil>
}

func ExampleParkinson() {
	bar := event.Bar{Open: 100, High: 110, Low: 100, Close: 110}
	volatility := window.Chain(window.Chain(risk.Parkinson(), window.RollingMean(2)), window.Map(math.Sqrt))
	out, err := volatility.Slice([]event.Bar{bar, bar})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.4f\n", out[len(out)-1])
	// Output: 0.0572
}

func ExampleGarmanKlass() {
	bar := event.Bar{Open: 100, High: 110, Low: 100, Close: 110}
	out, err := risk.GarmanKlass().Slice([]event.Bar{bar})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.5f\n", out[len(out)-1])
	// Output: 0.00103
}

func ExampleRogersSatchell() {
	// A bar that only rose is all trend.
	bar := event.Bar{Open: 100, High: 110, Low: 100, Close: 110}
	fmt.Println(risk.RogersSatchell().Slice([]event.Bar{bar}))
	// Output: [0] <nil>
}

func ExampleYangZhang() {
	// Each bar opens at the last close and ends where it began.
	bars := slices.Repeat([]event.Bar{{Open: 100, High: 110, Low: 100, Close: 100}}, 3)
	out, err := risk.YangZhang(2).Slice(bars)
	fmt.Printf("%.4f %v\n", out, err)
	// Output: [NaN NaN 0.0084] <nil>
}

func ExampleEwYangZhang() {
	// Each bar opens at the last close and ends where it began.
	bars := slices.Repeat([]event.Bar{{Open: 100, High: 110, Low: 100, Close: 100}}, 3)
	out, err := risk.EwYangZhang(window.BySpan(20)).Slice(bars)
	fmt.Printf("%.4f %v\n", out, err)
	// Output: [NaN NaN 0.0084] <nil>
}

func ExampleBipower() {
	out, err := risk.Bipower(3).Slice([]float64{1, -1, 20})
	fmt.Printf("%.1f %v\n", out, err) // the sum of their squares is 402
	// Output: [NaN NaN 49.5] <nil>
}

func ExampleProbabilisticSharpe() {
	out, err := risk.ProbabilisticSharpe(0.1).Slice([]float64{1, -2, 3, 0.5, -1, 4, 2, -0.5})
	fmt.Printf("%.9f %.9f %v\n", out[:4], out[7], err)
	// Output: [NaN NaN 0.589101548 0.632732986] 0.809645165 <nil>
}

func ExampleDeflatedSharpe() {
	out, err := risk.DeflatedSharpe([]float64{0.1, 0.4, -0.2, 0.25}).Slice([]float64{1, -2, 3, 0.5, -1, 4, 2, -0.5})
	fmt.Printf("%.9f %v\n", out[7], err)
	// Output: 0.663608538 <nil>
}
