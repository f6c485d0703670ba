package appendfile

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A limit on the size of files stops a write part of the way, as a full disk does.
func TestAWriteThatFailsPartOfTheWayIsTakenBack(t *testing.T) {
	path := newPath(t)
	s := newSink(t, path)
	s.add("kept\n")
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := s.Add(t.Context(), []byte(rows("a", 0, 200_000)))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	assert.ErrorIs(t, err, syscall.EFBIG)
	assert.Equal(t, "kept\n", contents(t, path))

	echo(t, path, rows("a", 0, 2000))
	s.restart()
	assert.Equal(t, rows("a", 0, 2000), contents(t, path))
}
