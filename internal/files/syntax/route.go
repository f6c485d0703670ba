package syntax

import "strings"

// Route says where a JSON line holds a field of a struct: in nested objects, as
// encoding/json writes it, or else under the one key that the sinks give it.
type Route struct {
	Nested []Key // from the top of the line; nil for a field that is not nested
	Flat   Key
}

// path spells the nested keys for a message.
func (r *Route) path() string {
	var names []string
	for _, k := range r.Nested {
		names = append(names, k.Name)
	}
	return strings.Join(names, ".")
}

// Key is a key to look for. Failing an exact match, letter case and _ do not count.
type Key struct {
	Name string
	// Exact says that another field is named nearly so, and only Name itself will do.
	Exact bool
}

// resembles reports whether key will do if no key is the name itself.
func (k Key) resembles(key string) bool {
	return !k.Exact && strings.EqualFold(strings.ReplaceAll(key, "_", ""), strings.ReplaceAll(k.Name, "_", ""))
}

// among returns the position of the last key that matches best, or -1.
func (k Key) among(keys []string) int {
	for i := len(keys) - 1; i >= 0; i-- {
		if keys[i] == k.Name {
			return i
		}
	}
	for i := len(keys) - 1; i >= 0; i-- {
		if k.resembles(keys[i]) {
			return i
		}
	}
	return -1
}

// within returns the member of an object or an array that matches best, or "".
// All that is within a null is null.
func (k Key) within(value string) (found string) {
	if value == "null" {
		return value
	}
	exact := false
	s := scanner{text: value}
	s.members(func(key, member string) bool {
		if key == k.Name || !exact && k.resembles(key) {
			found, exact = member, key == k.Name
		}
		return true
	})
	return found
}

// follow returns the value that c's route leads to, or "".
func (c *Column) follow(r *Row) string {
	route := c.Route
	if c.keys != r.version || c.keys == 0 {
		c.keys, c.at, c.outer = r.version, route.Flat.among(r.Keys), -1
		if route.Nested != nil {
			c.outer = route.Nested[0].among(r.Keys)
		}
	}
	if c.outer >= 0 {
		// A flat field may have the name of the struct around this one.
		if value := r.Cells[c.outer]; closer(value[0]) != 0 || value == "null" && c.at < 0 {
			for _, key := range route.Nested[1:] {
				value = key.within(value)
			}
			return value
		}
	}
	if c.at < 0 {
		return ""
	}
	return r.Cells[c.at]
}
