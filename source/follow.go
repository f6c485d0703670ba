package source

// Follow reads the file from its start and then waits for more, as tail -F does,
// until the run is drained or cancelled. A last line waits for its line ending, and
// the file need not exist yet.
//
// When the file is rotated, Follow reads the old one to its end and then the new
// one, with or without a header, however many have come and gone meanwhile. It also
// reads what is still written to a file that was renamed. After a truncation it
// looks for the rest in the copy that was made. See [OnGap] for what it cannot find.
//
// While the file is silent no bar closes and no timer fires, unless the source also
// has an [IdleTimeout] or [OnArrival].
func Follow() FileOption { return fileOption(func(f *file) { f.follow = true }) }

// FromEnd makes [Follow] pass over the lines that the file has when the run starts,
// other than its header. Line numbers may then count from there. A run that goes on
// from a checkpoint starts where that left off.
func FromEnd() FileOption { return fileOption(func(f *file) { f.fromEnd = true }) }

// OnGap tells f of each place where rows of a followed file may be missing, and goes
// on. [stage.Stats] counts each such gap as one dropped.
//
// Without it, a gap fails the run if something is known to be lost, as when a file
// was removed or truncated before it could be read. One where a loss only cannot be
// ruled out, as at every truncation, is just counted.
func OnGap(f func(*FileError)) FileOption {
	return checked(f != nil, func(file *file) { file.onGap = f }, "source.OnGap: its function is nil")
}
