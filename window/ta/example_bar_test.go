package ta_test

import (
	"fmt"

	"github.com/braid/braid/window"
	"github.com/braid/braid/window/ta"
)

func ExampleTrueRange() {
	fmt.Println(ta.TrueRange().Slice(bars))
	// Output: [NaN 3 3 4 2] <nil>
}

func ExampleATR() {
	out, err := ta.ATR(3).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN NaN 3.33 2.89] <nil>
}

func ExampleNATR() {
	out, err := ta.NATR(3).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN NaN 22.22 20.63] <nil>
}

func ExampleStochastic() {
	out, err := ta.Stochastic(3, 2, 2).Slice(bars)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+.4v\n", out[len(out)-1])
	// Output: {K:75 D:73.33}
}

func ExampleWilliamsR() {
	out, err := ta.WilliamsR(3).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN -40.00 -16.67 -33.33] <nil>
}

func ExampleCCI() {
	out, err := ta.CCI(3).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN 0.00 100.00 23.53] <nil>
}

func ExampleUltimateOscillator() {
	out, err := ta.UltimateOscillator(1, 2, 3).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN NaN 73.27 57.14] <nil>
}

func ExamplePlusDI() {
	out, err := ta.PlusDI(2).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN 22.22 56.00 34.15] <nil>
}

func ExampleMinusDI() {
	out, err := ta.MinusDI(2).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN 22.22 8.00 24.39] <nil>
}

func ExampleDX() {
	out, err := ta.DX(2).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN 0.00 75.00 16.67] <nil>
}

func ExampleADX() {
	out, err := ta.ADX(2).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN NaN 37.50 27.08] <nil>
}

func ExampleADXR() {
	out, err := ta.ADXR(2).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN NaN NaN 32.29] <nil>
}

func ExampleAroon() {
	out, err := ta.Aroon(4).Slice(bars)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+.4v\n", out[len(out)-1])
	// Output: {Down:0 Up:75}
}

func ExampleSAR() {
	out, err := ta.SAR(0.02, 0.2).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN 9.00 9.10 9.20 9.47] <nil>
}

func ExampleOBV() {
	fmt.Println(ta.OBV().Slice(bars))
	// Output: [100 250 130 330 240] <nil>
}

func ExampleAD() {
	out, err := ta.AD().Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [33.33 83.33 123.33 123.33 123.33] <nil>
}

func ExampleADOSC() {
	out, err := ta.ADOSC(2, 3).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN 13.61 9.95 6.03] <nil>
}

func ExampleMFI() {
	out, err := ta.MFI(3).Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN NaN 77.78 53.00] <nil>
}

func ExampleBOP() {
	out, err := ta.BOP().Slice(bars)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [0.33 0.67 -0.33 0.50 -0.50] <nil>
}

func ExampleClose() {
	fmt.Println(window.Of(ta.EMA(3), ta.Close).Slice(bars))
	// Output: [NaN NaN 12 13.5 13.75] <nil>
}
