package source

import (
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/braid/braid/internal/files/follow"
)

// Follow reads the file from its start and then waits for more, as tail -F does,
// until the run is drained or cancelled. A last line waits for its line ending, and
// the file need not exist yet.
//
// When the file is rotated, Follow reads the old one to its end and then the new
// one, with or without a header, however many have come and gone meanwhile. It also
// reads what is still written to a file that was renamed. Rows that it had not seen by
// then it finds in the rotated files, copied, moved or compressed as they may be. See
// [OnGap] for what it cannot find.
//
// While the file is silent no bar closes and no timer fires, unless the source also
// has an [IdleTimeout] or [OnArrival]. For the timeout, a file is silent only once it
// has been opened and read to its end.
func Follow() FileOption { return fileOption(func(f *file) { f.follow = true }) }

// FromEnd makes [Follow] pass over the lines that the file has when the run starts,
// other than its header. Line numbers may then count from there. A run that goes on
// from a checkpoint starts where that left off.
func FromEnd() FileOption { return fileOption(func(f *file) { f.fromEnd = true }) }

// RotatedTo names folders in which [Follow] looks for rotated files, beside the file's
// own and those just below it. They need not exist yet. A relative path starts from the
// file's folder, as that of logrotate's olddir does.
func RotatedTo(folders ...string) FileOption {
	return checked(len(folders) > 0 && !slices.Contains(folders, ""), func(f *file) {
		for _, folder := range folders {
			if !filepath.IsAbs(folder) {
				folder = filepath.Join(filepath.Dir(f.path), folder)
			}
			f.rotation.Folders = append(f.rotation.Folders, folder)
		}
	}, "source.RotatedTo: give it the paths of one or more folders")
}

// Decompress lets [Follow] read the rotated files that have an extension, such as ".xz"
// or ".zst". open returns the text of the compressed bytes that it is given, and may be
// called several times for one file. gzip and bzip2 need no such option.
func Decompress(extension string, open func(io.Reader) (io.ReadCloser, error)) FileOption {
	valid := open != nil && len(extension) > 1 && filepath.Ext(extension) == extension
	return checked(valid, func(f *file) {
		if f.rotation.Decompressors == nil {
			f.rotation.Decompressors = map[string]follow.Decompressor{}
		}
		f.rotation.Decompressors[extension] = open
	}, `source.Decompress: give it an extension, such as ".xz", and a function`)
}

// OnGap tells f of each place where rows of a followed file may be missing, and goes
// on. [stage.Stats] counts each such gap as one dropped.
//
// Without it, a gap fails the run if something is known to be lost, as when a file
// was removed or truncated before it could be read. Such a gap is [ErrRowsLost]. One
// where a loss only cannot be ruled out is just counted.
func OnGap(f func(*FileError)) FileOption {
	return checked(f != nil, func(file *file) { file.onGap = f }, "source.OnGap: its function is nil")
}

// ErrRowsLost is what [errors.Is] finds in a gap where something was written to a
// followed file that cannot be read.
var ErrRowsLost = errors.New("rows of a followed file were lost")
