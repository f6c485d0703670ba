package vault

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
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

// Put is the store's, but is not fooled by a client that sends a write again after it has lost the answer.
// So no two writers may have the same data, unless it is all one who wrote it.
func Put(ctx context.Context, s Store, name string, data []byte, version string) (string, error) {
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

// verify checks that a store enforces the conditions of its writes, on a file that it removes again.
// Some servers ignore them, and some test them and write in two steps, so each write has rivals.
func verify(ctx context.Context, s Store, name string) error {
	defer func() { _ = s.Delete(ctx, name) }() // or else the next owner does
	version := ""
	for _, condition := range []string{"a file is new", "a file has not changed"} {
		const rivals = 3
		versions, errs := make([]string, rivals), make([]error, rivals)
		var writers sync.WaitGroup
		for i := range rivals {
			writers.Go(func() { versions[i], errs[i] = Put(ctx, s, name, []byte(condition+strconv.Itoa(i)), version) })
		}
		writers.Wait()
		if i := slices.IndexFunc(errs, func(err error) bool { return err != nil && !errors.Is(err, ErrConflict) }); i >= 0 {
			return fmt.Errorf("trying a conditional write: %w", errs[i])
		}
		first := slices.Index(errs, nil)
		if first < 0 {
			return fmt.Errorf("it refused every write on the condition that %s, which was true", condition)
		}
		if slices.Contains(errs[first+1:], nil) {
			return fmt.Errorf("it does not enforce a write's condition that %s, so two processes could overwrite each other's state: "+
				"use a server that has conditional writes", condition)
		}
		version = versions[first]
	}
	return nil
}
