package image

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	"github.com/braid/braid/internal/checkpoints/vault"
)

// Look opens a store only to read it, and returns its newest image, or nil if it has none.
// The vault keeps that image's files at hand, since a program that is running may remove them.
func Look(ctx context.Context, store vault.Store) (v *vault.Vault, m *Image, err error) {
	const attempts = 10
	v = vault.Look(ctx, store)
	for range attempts {
		if m, err = pinNewest(v); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return v, m, err
}

func pinNewest(v *vault.Vault) (*Image, error) {
	if err := v.Refresh(); err != nil {
		return nil, err
	}
	file, err := v.Newest()
	if file == nil {
		return nil, err
	}
	m, err := Read(file)
	if err == nil {
		err = v.Pin(file, m.Files())
	}
	if err != nil {
		return nil, fmt.Errorf("checkpoint %s: %w", file.Path, err)
	}
	return m, nil
}

// Describe spells a source's position for people, on one short line.
func Describe(position any) string {
	if position == nil {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf("%.200s", fmt.Sprintf("%+v", position)))
}
