package vault

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"
)

const (
	headName = "head.json"
	// reserve is how many numbers a head sets aside for its owner. Half of them would do for a checkpoint of 3 TB.
	reserve = 1_000_000
)

// head is the only file that ever changes. Writing it takes the store over, and commits a checkpoint.
// Each write is on the condition that nobody else has written it, so a former owner can commit nothing.
// Its JSON is a stored format.
type head struct {
	Owner       string  `json:"owner"`             // a run's random name
	Writes      int64   `json:"writes"`            // of the head, so that no two have the same bytes
	Checkpoints []int64 `json:"checkpoints"`       // the last two, of which the newest is last
	Opening     int64   `json:"opening,omitempty"` // one that follows the newest
	// Next is above any number that the owner may give to a file before it writes the head again.
	// The next owner begins there, so what a former one still writes is in nobody's way.
	Next    int64 `json:"next"`
	Stopped bool  `json:"stopped,omitempty"` // the owner has ended, and did nothing after the newest
}

func (h *head) text() []byte {
	data, _ := json.Marshal(h) // strings and numbers never fail
	return append(data, '\n')
}

// readHead sets v.head, which is zero if there is none.
func (v *Vault) readHead() error {
	data, version, err := v.store.Get(v.ctx, headName)
	if v.head, v.version = (head{}), ""; errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &v.head); err != nil || v.head.Next <= 0 || v.head.Next > 1<<60 {
		return fmt.Errorf("%s: %w: while no process uses the store, remove that file to go on from the checkpoint with the highest number", headName, errDamaged)
	}
	v.version = version
	return nil
}

// writeHead writes a head as this run's.
func (v *Vault) writeHead(ctx context.Context, h head) error {
	h.Owner, h.Writes = v.owner, v.head.Writes+1
	h.Next = (v.highest()+reserve/2)/reserve*reserve + reserve
	if h.Stopped {
		h.Next = v.highest() + 1
	}
	version, err := put(ctx, v.store, headName, h.text(), v.version)
	if errors.Is(err, ErrConflict) {
		return ErrReplaced
	}
	if err == nil {
		v.head, v.version = h, version
	}
	return err
}

// mayHaveOwner reports whether a run may still be writing to the store.
func (v *Vault) mayHaveOwner() bool { return v.version != "" && !v.head.Stopped }

// fence takes the store from a run that may be writing to it, and so may get there first.
func (v *Vault) fence() error {
	const attempts = 50
	for range attempts {
		v.lastCheckpoint, v.lastPart = v.head.Next-1, v.head.Next-1
		if err := v.writeHead(v.ctx, v.head); !errors.Is(err, ErrReplaced) {
			return err
		}
		if err := v.readHead(); err != nil || !v.mayHaveOwner() {
			return err
		}
	}
	return fmt.Errorf("another run wrote to it during each of %d attempts to take it over", attempts)
}

// TakeOver makes the store this run's, once that has loaded the newest checkpoint and found that it can go on.
// It reports whether the run before stopped at that checkpoint.
func (v *Vault) TakeOver() (stopped bool, err error) {
	stopped, err = v.takeOver()
	if err != nil {
		return false, v.wrap(err)
	}
	return stopped, nil
}

func (v *Vault) takeOver() (stopped bool, err error) {
	stopped = v.isAtHead() && v.head.Stopped && !v.isFormat1 // whose release knows of no head
	h := head{Checkpoints: v.checkpoints}
	if v.isAtHead() {
		h.Opening = v.head.Opening
	}
	if v.lock != nil {
		return stopped, v.writeHead(v.ctx, h)
	}
	if v.version == "" { // the trial needs a version that has been replaced
		if err := v.writeHead(v.ctx, h); err != nil {
			return false, err
		}
	}
	stale := v.version
	if err := v.writeHead(v.ctx, h); err != nil {
		return false, err
	}
	return stopped, cmp.Or(v.tryToBreak("", "a file is new"), v.tryToBreak(stale, "a file has not changed"))
}

// tryToBreak writes the head again on a condition that does not hold. Some servers ignore it.
func (v *Vault) tryToBreak(version, condition string) error {
	switch _, err := v.store.Put(v.ctx, headName, v.head.text(), version); {
	case err == nil:
		return fmt.Errorf("it does not enforce a write's condition that %s, so two processes could overwrite each other's state: "+
			"use a server that has conditional writes", condition)
	case !errors.Is(err, ErrConflict):
		return fmt.Errorf("trying a conditional write: %w", err)
	}
	return nil
}

// isAtHead reports whether the newest checkpoint is the one that the head committed last.
func (v *Vault) isAtHead() bool { return v.newest() > 0 && v.newest() == last(v.head.Checkpoints) }

// MarkStop records that the run did nothing after its newest checkpoint. If that
// fails, the next run only takes this one for killed.
func (v *Vault) MarkStop() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(v.ctx), 5*time.Second)
	defer cancel()
	h := v.head
	h.Stopped = true
	_ = v.writeHead(ctx, h)
}

// CheckOwner returns [ErrReplaced] if another run has taken the store over. Any goroutine may call it.
func (v *Vault) CheckOwner(ctx context.Context) error {
	if v.lock != nil {
		return nil
	}
	data, _, err := v.store.Get(ctx, headName)
	var h head
	if err == nil && (json.Unmarshal(data, &h) != nil || h.Owner != v.owner) || errors.Is(err, fs.ErrNotExist) {
		err = ErrReplaced
	}
	if err != nil {
		return v.wrap(err)
	}
	return nil
}
