package stage

import (
	"context"
	"errors"
	"time"

	"github.com/braid/braid/internal/checkpoints/vault"
)

// Store keeps the files of checkpoints. [Folder] is one, and package connectors/s3 has another.
//
// A name is a relative path with slashes. A version is any text but "" that changes when a file's bytes do.
// A write must be whole and durable when Put returns, and seen by every later call. Calls come from
// several goroutines, and must return soon after their context ends. Any other error than those
// below fails the run, so a store should itself try again what may pass.
type Store interface {
	// Get returns a file and its version, or an error that is [io/fs.ErrNotExist].
	Get(ctx context.Context, name string) (data []byte, version string, err error)
	// Put writes a file if it is still at a version or, for "", if there is none. Otherwise it
	// returns [ErrConflict]. The test and the write must be one step. Put must not keep data.
	Put(ctx context.Context, name string, data []byte, version string) (newVersion string, err error)
	// List returns the names, without the folder's, of the files right in a folder. The top one is ".".
	List(ctx context.Context, folder string) (names []string, err error)
	// Delete removes a file, if there is one.
	Delete(ctx context.Context, name string) error
	// String says where the store is, for errors. It must hold no secret.
	String() string
}

var (
	// ErrConflict is a [Store]'s answer to a write whose condition does not hold.
	ErrConflict = vault.ErrConflict
	// ErrReplaced fails a run once a newer one has taken over its checkpoints, or what one of
	// its sinks writes to. Restarting it would stop the newer one in turn.
	ErrReplaced = vault.ErrReplaced
)

// Folder returns a [Store] in a folder, which it makes when it first writes.
func Folder(dir string) Store { return vault.Folder(dir) }

// CheckpointsIn is [Checkpoints] in a store, so that a process with no disk of its own can restart, and
// another machine can go on from where it was.
//
// A run that starts takes the store over. One that was using it can write no more checkpoints, and fails with
// [ErrReplaced]. That rests on conditional writes, so each start tries them and refuses a store that does
// not enforce them.
func CheckpointsIn(store Store, every time.Duration) Option {
	if store == nil || store == Folder("") {
		return Option{err: errors.New("stage.CheckpointsIn: the store is nil, or a folder with no name")}
	}
	return positive("CheckpointsIn", every, func(s *settings) { s.store, s.alone, s.every = store, false, every })
}

func (s *settings) openStore(ctx context.Context) (*vault.Vault, error) {
	if s.alone {
		return vault.OpenAlone(ctx, s.store.(vault.Folder))
	}
	return vault.Open(ctx, s.store)
}

// CheckOwner returns [ErrReplaced] if a newer run has taken over the pipeline's checkpoints. A sink that claims
// something outside calls it before the claim, and makes that on the condition that nobody has made one since before
// the call. A run that was frozen then cannot take it back. Any goroutine may call it.
func (r *Reader[T]) CheckOwner(ctx context.Context) error { return r.c.to.p.checkOwner(ctx) }

func (p *Pipeline) checkOwner(ctx context.Context) error {
	if !p.checkpointed() {
		return nil
	}
	return p.keeper.vault.CheckOwner(ctx)
}
