package plot

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/braid/braid/event"
)

// maxValueTicks bounds the steps on a value axis.
const maxValueTicks = 7

type valueTick struct {
	value float64
	label string
}

// valueTicks returns the multiples, within padded bounds, of a step that is 1,
// 2 or 5 times a power of ten.
func valueTicks(b bounds) []valueTick {
	if !b.filled {
		return nil
	}
	least := halfGap(b.low, b.high) / maxValueTicks * 2
	exp := int(math.Floor(math.Log10(least)))
	digit := int64(1)
	for _, next := range []int64{2, 5, 10} {
		if decimal(digit, exp) < least {
			digit = next
		}
	}
	if digit == 10 {
		digit, exp = 1, exp+1
	}
	size := max(math.Abs(b.low), math.Abs(b.high))
	var ticks []valueTick
	for n := int64(b.low/decimal(digit, exp)) - 1; ; n++ {
		v := decimal(n*digit, exp)
		switch {
		case v > b.high:
			return ticks
		case v < b.low:
		case v == 0 && size < 1e-5:
			ticks = append(ticks, valueTick{v, "0"})
		case v != 0 && (size < 1e-5 || size >= 1e13):
			ticks = append(ticks, valueTick{v, strconv.FormatFloat(v, 'e', -1, 64)})
		default:
			ticks = append(ticks, valueTick{v, grouped(strconv.FormatFloat(v, 'f', max(0, -exp), 64))})
		}
	}
}

// decimal returns the float64 nearest to n times ten to the exp, or an
// infinity.
func decimal(n int64, exp int) float64 {
	v, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", n, exp), 64)
	return v
}

// grouped puts commas between the thousands of a formatted number.
func grouped(number string) string {
	end := strings.IndexByte(number+".", '.')
	for i := end - 3; i > 0 && number[i-1] != '-'; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}

// indexTick is a mark on the shared axis. Its context, such as the date, goes
// on a second line wherever it changes.
type indexTick struct {
	at             event.Index
	label, context string
}

// indexTicks returns as many round indexes as x has room to label.
func indexTicks(x indexScale, kind event.Kind) []indexTick {
	switch {
	case !x.filled:
		return nil
	case kind == event.Times:
		return timeTicks(x)
	}
	label := func(i event.Index) string { return grouped(strconv.FormatInt(int64(i), 10)) }
	// A label at the edge of the figure is pushed inwards by up to half its width.
	room := max(minTickGap, 1.5*textWidth(label(x.low)), 1.5*textWidth(label(x.high)))
	step := int64(1)
	for n := 0; x.length(uint64(step)) < room && step < 5e18; n++ {
		step = [...]int64{step * 2, step / 2 * 5, step * 2}[n%3]
	}
	var ticks []indexTick
	for _, at := range multiples(x.interval, step, 0) {
		ticks = append(ticks, indexTick{at: at, label: label(at)})
	}
	return ticks
}

// multiples returns the indexes in an interval that lie a whole number of
// steps from origin.
func multiples(in interval, step, origin int64) []event.Index {
	var all []event.Index
	for at, ok := roundUp(in.low, step, origin); ok && at <= in.high; at += event.Index(step) {
		all = append(all, at)
		ok = distance(at, in.high) >= uint64(step)
	}
	return all
}

// roundUp returns the first index from i on that lies a whole number of steps
// from origin. If there is none it returns the highest index and false.
func roundUp(i event.Index, step, origin int64) (event.Index, bool) {
	rest := (origin%step - int64(i)%step) % step
	if rest < 0 {
		rest += step
	}
	if distance(i, math.MaxInt64) < uint64(rest) {
		return math.MaxInt64, false
	}
	return i + event.Index(rest), true
}
