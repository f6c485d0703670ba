package filter_test

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/braid/braid/window"
	"github.com/braid/braid/window/filter"
)

// gain returns how much of a wave of the period passes a filter, once that has settled.
func gain(f window.Func[float64, float64], period float64) float64 {
	var sine, cosine []float64
	for i := range 5000 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / period)
		sine, cosine = append(sine, sin), append(cosine, cos)
	}
	a, errA := f.Slice(sine)
	b, errB := f.Slice(cosine)
	if err := errors.Join(errA, errB); err != nil {
		panic(err)
	}
	return math.Hypot(a[len(a)-1], b[len(b)-1])
}

func Example() {
	clean := window.Chain(
		filter.Hampel(21, 3),                          // replaces spikes with the median
		filter.Butterworth(4, filter.LowPass(2.0/50)), // removes waves shorter than 50 samples
	)

	readings := slices.Repeat([]float64{19, 20, 21}, 100)
	readings[290] = 900
	out, err := clean.Slice(readings)
	fmt.Printf("%.0f %v\n", out[299], err)
	// Output: 20 <nil>
}

func ExampleButterworth() {
	f := filter.Butterworth(4, filter.LowPass(2.0/20))
	fmt.Printf("%.2f %.2f %.2f\n", gain(f, 100), gain(f, 20), gain(f, 4))
	// Output: 1.00 0.71 0.00
}

func ExampleHighPass() {
	f := filter.Butterworth(4, filter.HighPass(2.0/20))
	fmt.Printf("%.2f %.2f %.2f\n", gain(f, 100), gain(f, 20), gain(f, 4))
	// Output: 0.00 0.71 1.00
}

func ExampleBandPass() {
	f := filter.Butterworth(4, filter.BandPass(2.0/40, 2.0/10))
	fmt.Printf("%.2f %.2f %.2f\n", gain(f, 200), gain(f, 20), gain(f, 4))
	// Output: 0.00 1.00 0.00
}

func ExampleBandStop() {
	f := filter.Butterworth(4, filter.BandStop(2.0/40, 2.0/10))
	fmt.Printf("%.2f %.2f %.2f\n", gain(f, 200), gain(f, 20), gain(f, 4))
	// Output: 1.00 0.00 1.00
}

func ExampleSuperSmoother() {
	f := filter.SuperSmoother(10)
	fmt.Printf("%.2f %.2f\n", gain(f, 200), gain(f, 2))
	// Output: 1.00 0.00
}

func ExampleDecycler() {
	f := filter.Decycler(20)
	fmt.Printf("%.2f %.2f %.2f\n", gain(f, 1000), gain(f, 20), gain(f, 2))
	// Output: 1.00 0.71 0.00
}

func ExampleRoofing() {
	f := filter.Roofing(40, 10)
	fmt.Printf("%.2f %.2f\n", gain(f, 2000), gain(f, 2))
	// Output: 0.00 0.00
}

func ExampleLowPass() {
	out, err := filter.Butterworth(1, filter.LowPass(0.5)).Slice([]float64{4, 4, 8})
	fmt.Printf("%.0f %v\n", out, err)
	// Output: [4 4 6] <nil>
}

func ExampleFIR() {
	fmt.Println(filter.FIR([]float64{0.75, 0.25}).Slice([]float64{4, 8, 0}))
	// Output: [NaN 7 2] <nil>
}

func ExampleFracDiff() {
	fmt.Println(filter.FracDiff(0.5, 3).Slice([]float64{8, 8, 8, 16}))
	// Output: [NaN NaN 3 11] <nil>
}

func ExampleKalman() {
	// A level that never moves is best estimated by the mean.
	out, err := filter.Kalman(0, 1).Slice([]float64{3, 5, 10})
	fmt.Printf("%.0f %v\n", out, err)
	// Output: [3 4 6] <nil>
}

func ExampleHampel() {
	fmt.Println(filter.Hampel(3, 3).Slice([]float64{1, 2, 3, 90, 4}))
	// Output: [NaN NaN 3 3 4] <nil>
}

func ExampleImpulseClip() {
	fmt.Println(filter.ImpulseClip(3, 3).Slice([]float64{0, 1, 3, 4, 90}))
	// Output: [NaN NaN NaN 4 4] <nil>
}

func ExampleSigmaClip() {
	fmt.Println(filter.SigmaClip(3, 2).Slice([]float64{1, 2, 3, 90}))
	// Output: [NaN NaN NaN 4] <nil>
}

func ExampleSchmitt() {
	fmt.Println(filter.Schmitt(60, 80).Slice([]float64{70, 85, 70, 55, 70}))
	// Output: [0 1 1 0 0] <nil>
}

func ExampleHold() {
	fmt.Println(filter.Hold(2).Slice([]float64{0, 5, 0, 0, -1}))
	// Output: [0 5 5 0 -1] <nil>
}

func ExampleCusum() {
	fmt.Println(filter.Cusum(2, 0).Slice([]float64{1, 1, 1, -1, 0.5, -2}))
	// Output: [0 0 1 0 0 -1] <nil>
}

func ExampleFade() {
	fmt.Println(filter.Fade(2, 0.5, 4).Slice([]float64{1, 2, 1, 0, -3, -5, -3, 0, -3}))
	// Output: [0 -1 -1 0 1 0 0 0 1] <nil>
}
