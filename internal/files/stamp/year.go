package stamp

const (
	errCentury = Doubt("has a two-digit year that could be in either century: give the earliest year that it may be with the option source.FirstYear")
	errNoYear  = Doubt("has no year: give that of the first row with the option source.FirstYear")
)

// posixCentury is the first year that a two-digit one stands for in POSIX, and in
// the time package.
const posixCentury = 1969

// fullYear returns the year that two digits stand for. With no century given, 69 to
// 99 are in the last one and 00 to 39 in this one. The rest are as likely to be from a
// history as from a forecast.
func (p *Parser) fullYear(short int) (int, error) {
	first := p.notation.Century
	if first == 0 && short >= 40 && short < posixCentury%100 {
		return 0, errCentury
	}
	if first == 0 {
		first = posixCentury
	}
	return first + (short+100-first%100)%100, nil
}

// dateIn returns the start of a day whose year has four digits, two or none.
func (p *Parser) dateIn(year string, month, day int) (int64, error) {
	switch len(year) {
	case 0:
		return p.yearless(month, day)
	case 2:
		full, err := p.fullYear(value(year))
		if err != nil {
			return 0, err
		}
		return midnight(full, month, day)
	}
	return midnight(value(year), month, day)
}

// yearless returns the start of a day that has no year. It is in that of the date
// before, unless the month falls back by more than six, which is a new year, or goes
// from January to December, as a late row does or a file that runs newest first.
func (p *Parser) yearless(month, day int) (int64, error) {
	if _, err := midnight(leapYear, month, day); err != nil {
		return 0, err
	}
	year := p.lastYear
	switch {
	case p.config.FirstYear == 0:
		return 0, errNoYear
	case year == 0:
		year = p.config.FirstYear
	case month < p.lastMonth-6:
		year++
	case month == 12 && p.lastMonth == 1:
		year--
	}
	secs, err := midnight(year, month, day)
	if err == nil {
		p.lastYear, p.lastMonth = year, month
	}
	return secs, err
}
