package vault

import (
	"fmt"
	"strconv"
	"strings"
)

// kind is a kind of file that has a number.
type kind struct{ prefix, suffix string }

var (
	checkpointFile = kind{"checkpoint-", ".braid"}
	openingFile    = kind{"opening-", ".braid"} // see [Vault.WriteOpening]
	partFile       = kind{"keys-", ".part"}
)

func (k kind) name(number int64) string { return fmt.Sprintf("%s%012d%s", k.prefix, number, k.suffix) }

// file is a file that is written once, under a number that no other run uses.
type file struct {
	kind
	number int64
}

func (f file) String() string { return f.name(f.number) }

func parseName(name string) (_ file, ok bool) {
	for _, k := range []kind{checkpointFile, openingFile, partFile} {
		number, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimPrefix(name, k.prefix), k.suffix), 10, 62)
		if err == nil && number > 0 && name == k.name(number) {
			return file{k, number}, true
		}
	}
	return file{}, false
}

// isLeftOver reports whether a name is that of a write to a folder which never ended.
func isLeftOver(name string) bool {
	base, _, _ := strings.Cut(name, ".")
	stem, _, _ := strings.Cut(base, "-")
	ours := stem == "head" || stem == "checkpoint" || stem == "opening" || stem == "keys"
	return ours && strings.HasSuffix(name, tempSuffix)
}
