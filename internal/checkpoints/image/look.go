package image

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	"github.com/braid/braid/internal/checkpoints/vault"
)

// Look opens a folder without its lock, and returns its newest image, or nil if it has none.
// The folder keeps that image's files at hand, since a program that is running may remove them.
func Look(dir string) (folder *vault.Folder, m *Image, err error) {
	const attempts = 5
	for range attempts {
		if folder, err = vault.Look(dir); err != nil {
			return nil, nil, err
		}
		if m, err = pinNewest(folder); err == nil {
			return folder, m, nil
		}
		folder.Close()
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return nil, nil, err
}

func pinNewest(folder *vault.Folder) (*Image, error) {
	file, err := folder.Newest()
	if file == nil {
		return nil, err
	}
	m, err := Read(file)
	if err == nil {
		err = folder.Pin(file, m.Files())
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
