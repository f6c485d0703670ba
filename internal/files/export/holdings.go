package export

import (
	"reflect"
	"sync"

	"github.com/braid/braid/internal/files/flat"
)

// holdings is what a type may hold that encoding/json would not spell as a column does.
type holdings uint8

const (
	nothing holdings = iota
	floats
	anything
)

var knownHoldings sync.Map // from reflect.Type

func holdingsOf(t reflect.Type) holdings {
	if known, ok := knownHoldings.Load(t); ok {
		return known.(holdings)
	}
	h := findHoldings(t, map[reflect.Type]bool{})
	knownHoldings.Store(t, h)
	return h
}

func findHoldings(t reflect.Type, seen map[reflect.Type]bool) (h holdings) {
	if seen[t] {
		return nothing
	}
	seen[t] = true
	if cell := flat.CellOf(t); cell == flat.Index || cell == flat.Error {
		return anything
	}
	switch t.Kind() {
	case reflect.Interface:
		return anything
	case reflect.Float32, reflect.Float64:
		return floats
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return findHoldings(t.Elem(), seen)
	case reflect.Map:
		return max(findHoldings(t.Key(), seen), findHoldings(t.Elem(), seen))
	case reflect.Struct:
		for _, m := range flat.MembersOf(t) {
			h = max(h, findHoldings(m.Type, seen))
		}
	}
	return h
}
