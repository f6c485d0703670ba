package number

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpellings(t *testing.T) {
	for text, want := range map[string]float64{
		"12": 12, " 12.5 ": 12.5, "+.5": 0.5, "5.": 5, "0.123": 0.123, "0,123": 0.123,
		"1234,567": 1234.567, "1.234e3": 1234, "1,5E-2": 0.015,
		"1,234.5": 1234.5, "1.234,5": 1234.5, "1,234,567": 1234567, "1.234.567": 1234567,
		"1 234,5": 1234.5, "1\u00a0234": 1234, "1\u202f234,567": 1234.567, "1'234.5": 1234.5,
		"12,34,567.5": 1234567.5, "\u22123.5": -3.5, "(3.5)": -3.5, "3.5-": -3.5,
		"$1,234.50": 1234.5, "-$3": -3, "$-3": -3, "($3)": -3, "3,5 €": 3.5,
		"Inf": math.Inf(1), "+Inf": math.Inf(1), "-infinity": math.Inf(-1), "TRUE": 1, "false": 0,
	} {
		mark, _ := Mark(strings.TrimSpace(text))
		got, err := (&Parser{Decimal: mark}).Float(text)
		if assert.NoError(t, err, text) {
			assert.Equal(t, want, got, text)
		}
	}
	for _, text := range []string{"", " ", "null", "NULL", "NA", "N/A", "n/a", "NaN", "#N/A", "None", "-999"} {
		got, err := (&Parser{Missing: []string{"-999"}}).Float(text)
		assert.NoError(t, err, text)
		assert.True(t, math.IsNaN(got), text)
	}
}

func TestRefusals(t *testing.T) {
	for _, text := range []string{
		"12x1.75", "-", "..", "--1", "-1-", "(-1)", "1e", "e5", "0x10", "1_000", "5%", "5¢", "$$5", "1\x002",
		"1,23,4", "1,2345.5", "1 23", "1,234 567", "14.03.2024", "12 kg", "#DIV/0!", "１２", "1,234,567e3",
	} {
		_, err := new(Parser).Float(text)
		assert.ErrorIs(t, err, ErrSyntax, text)
	}
	_, err := new(Parser).Float("1e999")
	assert.ErrorIs(t, err, errRange)
}

func TestAParserFollowsItsMark(t *testing.T) {
	for _, c := range []struct {
		mark  byte
		other string
		want  float64
	}{{'.', "0,5", 1234}, {',', "0.5", 1.234}} {
		var p Parser
		for _, text := range []string{"1,234", c.other} {
			_, err := p.Float(text)
			require.ErrorIs(t, err, ErrAmbiguous)
		}
		p.Decimal = c.mark
		got, err := p.Float("1,234")
		require.NoError(t, err)
		require.Equal(t, c.want, got)
		_, err = p.Float(c.other)
		require.ErrorContains(t, err, "source.Decimal")
	}
}

func TestCutCode(t *testing.T) {
	for text, want := range map[string][2]string{
		"12.50 EUR": {"12.50", "EUR"}, " -1 234,5\u00a0CHF ": {"-1 234,5", "CHF"}, "USDT 3": {"3", "USDT"},
		"12 kg": {"12 kg"}, "NEW YORK": {"NEW YORK"}, "EUR 3 EUR": {"EUR 3 EUR"}, "12EUR": {"12EUR"}, "": {},
	} {
		amount, code := CutCode(text)
		assert.Equal(t, want, [2]string{amount, code}, text)
	}
}

func TestInt(t *testing.T) {
	p := Parser{Decimal: '.'}
	for text, want := range map[string]int64{
		"9007199254740993": 1<<53 + 1, "9007199254740993.0": 1<<53 + 1, "1.2e3": 1200,
		"-1,234": -1234, "0.0": 0, " -9223372036854775808": math.MinInt64,
	} {
		got, err := p.Int(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "NaN", "1.5", "1e-1", "9223372036854775808", "1e400"} {
		_, err := p.Int(text)
		assert.Error(t, err, text)
	}
}

// checkFloat holds Append equal to strconv, and reads the text back.
func checkFloat(t *testing.T, v float64) {
	got := string(Append([]byte("x"), v))[1:]
	if want := string(AppendSized(nil, v, 64)); got != want {
		t.Fatalf("wrote %s for %s", got, want)
	}
	back, err := (&Parser{Decimal: '.'}).Float(got)
	if err != nil || math.Float64bits(back) != math.Float64bits(v) && !(math.IsNaN(v) && math.IsNaN(back)) {
		t.Fatalf("%s read back as %v, %v", got, back, err)
	}
}

// checkText holds Float equal to strconv wherever both apply.
func checkText(t *testing.T, s string) {
	got, err := (&Parser{Decimal: '.'}).Float(s)
	want, wantErr := strconv.ParseFloat(s, 64)
	if wantErr != nil || strings.ContainsAny(s, "xX_") || math.IsNaN(want) {
		return
	}
	if err != nil || math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("read %q as %v, %v; want %v", s, got, err, want)
	}
}

func TestAgreesWithStrconv(t *testing.T) {
	edges := []float64{0, math.NaN(), math.Inf(1), math.MaxFloat64, math.SmallestNonzeroFloat64}
	for e := -70; e <= 70; e++ {
		edges = append(edges, math.Ldexp(1, e), math.Ldexp(3, e), math.Pow10(e/3))
	}
	for _, v := range edges {
		for _, near := range []float64{v, -v, math.Nextafter(v, 0), math.Nextafter(v, math.Inf(1))} {
			checkFloat(t, near)
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		checkFloat(t, math.Ldexp(1+r.Float64(), r.IntN(72)-16))
		checkFloat(t, math.Ldexp(float64(r.Uint64()>>r.IntN(64)), -r.IntN(30)))
		checkFloat(t, float64(r.IntN(1e7))/math.Pow10(r.IntN(9)))

		digits := fmt.Sprintf("%0*d", r.IntN(30), r.Uint64()>>r.IntN(64))
		cut := r.IntN(len(digits) + 1)
		checkText(t, digits[:cut]+"."+digits[cut:])
		// Halfway between two floats, and just past it.
		checkText(t, fmt.Sprintf("%d.50%d", 1<<52+r.Uint64N(1<<52), r.IntN(2)))
	}
}

func TestAppendInt(t *testing.T) {
	for n := int64(1); n < math.MaxInt64/10; n *= 10 {
		for _, v := range []int64{n - 1, n, n + 1, 7 * n / 3, -n} {
			assert.Equal(t, "x"+strconv.FormatInt(v, 10), string(AppendInt([]byte("x"), v)))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range []string{"1234.5", "-0.000123456789012345678", "1.234,5", "($1,234.50)", "1e-7", "9007199254740993", "N/A"} {
		f.Add(s)
	}
	swap := strings.NewReplacer(".", ",", ",", ".")
	f.Fuzz(func(t *testing.T, s string) {
		checkText(t, s)
		point, pointErr := (&Parser{Decimal: '.'}).Float(s)
		// Indian groups are the one spelling with no mirror image.
		if mirror, err := (&Parser{Decimal: ','}).Float(swap.Replace(s)); err == nil {
			require.NoError(t, pointErr)
			require.Equal(t, math.Float64bits(point), math.Float64bits(mirror))
		}
		// With no mark given, a number must never have two readings.
		if v, err := new(Parser).Float(s); err == nil && pointErr == nil {
			require.Equal(t, math.Float64bits(point), math.Float64bits(v))
		}
		if n, err := (&Parser{Decimal: '.'}).Int(s); err == nil {
			require.True(t, float64(n) == point, "%d is not %v", n, point)
		}
	})
}

func FuzzAppend(f *testing.F) {
	f.Add(math.Float64bits(1234.5))
	f.Add(math.Float64bits(0.1 + 0.7))
	f.Fuzz(func(t *testing.T, b uint64) {
		checkFloat(t, math.Float64frombits(b))
		checkFloat(t, math.Float64frombits(b&(1<<52-1)|(1008+b>>52%70)<<52))
	})
}

func BenchmarkFloats(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	var values [4096]float64
	var texts [len(values)]string
	for i := range values {
		values[i] = 1000 * r.NormFloat64()
		texts[i] = string(Append(nil, values[i]))
	}
	buf, p := make([]byte, 0, 64), Parser{Decimal: '.'}
	run := func(name string, f func(i int)) {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f(i % len(values))
			}
		})
	}
	run("parse", func(i int) { _, _ = p.Float(texts[i]) })
	run("parse-strconv", func(i int) { _, _ = strconv.ParseFloat(texts[i], 64) })
	run("append", func(i int) { buf = Append(buf[:0], values[i]) })
	run("append-strconv", func(i int) { buf = strconv.AppendFloat(buf[:0], values[i], 'f', -1, 64) })
}
