//go:build !linux

package follow

// events stands for the account of a folder that only Linux is asked for.
type events struct{}

func openEvents(string) *events   { return nil }
func (*events) close()            {}
func (*events) read(func(change)) {}
func (*events) settle()           {}
