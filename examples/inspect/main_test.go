package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAFolderIsShown(t *testing.T) {
	dir := t.TempDir()
	var out strings.Builder
	require.ErrorContains(t, run(&out, nil, false), "one folder")
	require.ErrorContains(t, run(&out, []string{dir}, false), "has no checkpoint")

	p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
	sink.Latest(source.Slice(p, []event.Keyed[string, int]{{Key: "a"}, {Key: "b"}}).ReadBy("table"))
	require.NoError(t, p.Run(t.Context()))
	require.NoError(t, run(&out, []string{dir}, false))
	assert.Regexp(t, `(?s)format 2, taken .*\nSlice .* rows:2 .*\nLatest "table" +2 +0 +\d+ +finished`, strings.ReplaceAll(out.String(), "{", " "))
	require.NoError(t, run(&out, []string{dir}, true))
	assert.Contains(t, out.String(), `"keys":2`)
}
