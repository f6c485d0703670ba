package stamp

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRFC3339AgreesWithTheOtherParsers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var fast RFC3339
	for range 20_000 {
		at := time.Unix(rng.Int64N(18e9)-9e9, rng.Int64N(1e9)).Truncate(time.Duration(1) << rng.IntN(34))
		text := []byte(at.In(time.FixedZone("", 900*(rng.IntN(9)-4))).Format(time.RFC3339Nano))
		n, ok := fast.Parse(string(text))
		require.True(t, ok && n == at.UnixNano(), "%s", text)

		text[rng.IntN(len(text))] = "0123456789:-.TZ +"[rng.IntN(17)]
		if n, ok = fast.Parse(string(text)); ok {
			want, err := time.Parse(time.RFC3339, string(text))
			require.NoError(t, err)
			index, err := New(Config{}, Notation{Spelling: Calendar}).Parse(string(text))
			require.NoError(t, err)
			require.True(t, n == want.UnixNano() && n == int64(index), "%s", text)
		}
	}
	for year, leaps := range map[string]bool{"1900": false, "2000": true, "2023": false, "2024": true, "2100": false} {
		_, ok := fast.Parse(year + "-02-29T00:00:00Z")
		require.Equal(t, leaps, ok, year)
	}
}
