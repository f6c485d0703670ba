package appendfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// cutList is stored as JSON, and shared by all the sinks of a file.
type cutList struct {
	// Cuts are the spans that were removed from before other rows, in that order.
	Cuts []span
	// Move is set while the rows after the last cuts are being moved up.
	Move *move `json:",omitempty"`
}

func (f *File) readCuts() (*cutList, error) {
	list, path := new(cutList), f.beside(cutsName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return list, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, list); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return list, nil
}

func (f *File) writeCuts(list *cutList) error {
	data, err := json.Marshal(list)
	if err != nil {
		return err
	}
	return replace(f.beside(cutsName), data, 0o666)
}

// follow returns where the byte at an offset stands now, if it stood there after a
// number of cuts. If it is gone, that is the place from which it was cut.
func (l *cutList) follow(offset int64, after int) (now int64, gone bool) {
	for _, cut := range l.Cuts[min(after, len(l.Cuts)):] {
		switch {
		case offset >= cut.End:
			offset -= cut.len()
		case offset >= cut.Start:
			offset, gone = cut.Start, true
		}
	}
	return offset, gone
}

// followCuts corrects the mark for the cuts that it does not know yet. It finishes a
// move whose process died.
func (f *File) followCuts() error {
	list, err := f.readCuts()
	if err != nil {
		return err
	}
	if list.Move != nil {
		if err := f.finishMove(list); err != nil {
			return err
		}
	}
	o := &f.mark.Own
	for _, offset := range []*int64{&f.mark.Length, &o.Head.Start, &o.Head.End, &o.Tail.Start, &o.Tail.End} {
		*offset, _ = list.follow(*offset, o.Cuts)
	}
	o.Cuts = len(list.Cuts)
	return nil
}
