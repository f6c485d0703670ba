package codec

import (
	"reflect"
	"strings"
)

const (
	addedOption = ",added" // ends the tag of a field that the last release did not save
	addedMark   = "+"      // stands before the name of such a field in a layout
)

func isAdded(f reflect.StructField) bool {
	return strings.HasSuffix(f.Tag.Get("checkpoint"), addedOption)
}

// Fits reports whether data of the saved layout loads into a type of the layout now.
func Fits(saved, now string) bool { return saved == now || saved == withoutAdded(now) }

// withoutAdded returns a layout as it was before it had its added fields.
func withoutAdded(layout string) string {
	var kept []byte
	for i := 0; i < len(layout); i++ {
		startsField := i > 0 && (layout[i-1] == '{' || layout[i-1] == ' ')
		if !startsField || !strings.HasPrefix(layout[i:], addedMark) {
			kept = append(kept, layout[i])
			continue
		}
		i = endOfField(layout, i)
		if layout[i] == '}' {
			kept = append([]byte(strings.TrimSuffix(string(kept), " ")), '}')
		}
	}
	return string(kept)
}

// endOfField returns the place of the space or brace that ends the field at i.
func endOfField(layout string, i int) int {
	for depth := 0; depth > 0 || layout[i] != ' ' && layout[i] != '}'; i++ {
		switch layout[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
	}
	return i
}
