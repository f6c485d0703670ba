package graphs

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func resumedTrials(t *testing.T, base uint64, how Interruption) {
	var total Tally
	root := t.TempDir()
	n := eachSeed(base, 150, func(seed uint64) {
		synctest.Test(t, func(t *testing.T) {
			dir := filepath.Join(root, strconv.FormatUint(seed, 10))
			tally, err := Resume(seed, how, dir)
			require.NoError(t, err)
			require.NoError(t, os.RemoveAll(dir))
			total.Rows += tally.Rows
			total.Unfinished += tally.Unfinished
			total.Refused += tally.Refused
			total.Deployed += tally.Deployed
			total.Midway += tally.Midway
		})
	})
	t.Logf("%d graphs: %+v", n, total)
	if n >= enough && how == Change {
		require.Greater(t, total.Refused, n/10)
		require.Greater(t, total.Deployed, total.Refused)
	}
	if n >= enough && how == End {
		require.Greater(t, total.Refused, n/10)
		require.Greater(t, n-total.Refused, n/10)
	} else if n >= enough {
		require.Greater(t, total.Rows, n*length/4)
		require.Greater(t, total.Unfinished, n/2)
		require.Greater(t, total.Midway, n/10)
	}
}

func TestSuspendedGraphsEqualTheModel(t *testing.T) { resumedTrials(t, 2<<32, Suspend) }

func TestGraphsThatAreCutOffEqualTheModel(t *testing.T) { resumedTrials(t, 3<<32, CutOff) }

func TestGraphsThatHadEndedEqualTheModelOrAreRefused(t *testing.T) { resumedTrials(t, 4<<32, End) }

func TestGraphsThatChangeEqualTheModelOrAreRefused(t *testing.T) { resumedTrials(t, 5<<32, Change) }
