package vault

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"strings"
)

// Store is package stage's, which documents it.
type Store interface {
	Get(ctx context.Context, name string) (data []byte, version string, err error)
	Put(ctx context.Context, name string, data []byte, version string) (newVersion string, err error)
	List(ctx context.Context, folder string) (names []string, err error)
	Delete(ctx context.Context, name string) error
	String() string
}

// The errors of package stage.
var (
	ErrConflict = errors.New("the file is not at the version that was expected")
	ErrReplaced = errors.New("another run has taken over")
)

// Path spells a file of a store for people.
func Path(s Store, name string) string { return strings.TrimSuffix(s.String(), "/") + "/" + name }

// put is the store's, but is not fooled by a client that sends a write again after it has lost the answer.
// So no two writers may have the same data, unless it is all one who wrote it.
func put(ctx context.Context, s Store, name string, data []byte, version string) (string, error) {
	written, err := s.Put(ctx, name, data, version)
	if !errors.Is(err, ErrConflict) {
		return written, err
	}
	found, written, errGet := s.Get(ctx, name)
	switch {
	case errGet == nil && bytes.Equal(found, data):
		return written, nil
	case errGet == nil, errors.Is(errGet, fs.ErrNotExist):
		return "", err
	}
	return "", errGet
}
