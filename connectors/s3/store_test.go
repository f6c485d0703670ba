package s3

import (
	"bytes"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/braid/braid/connectors/internal/s3test"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t *testing.T, at s3test.Place) stage.Store {
	return Store(at.Client(t), s3test.Bucket, at.Folder)
}

// hasty is a store that gives up soon.
func hasty(t *testing.T, at s3test.Place) stage.Store {
	s := open(t, at)
	s.(*store).patience = timing{request: 300 * time.Millisecond, answer: 100 * time.Millisecond}
	return s
}

// bothKinds runs a test on S3 and on a folder, which must behave alike.
func bothKinds(t *testing.T, test func(*testing.T, stage.Store)) {
	t.Run("s3", func(t *testing.T) { test(t, open(t, s3test.New(t))) })
	t.Run("folder", func(t *testing.T) { test(t, stage.Folder(t.TempDir())) })
}

func TestFiles(t *testing.T) {
	bothKinds(t, func(t *testing.T, s stage.Store) {
		ctx := t.Context()
		_, _, err := s.Get(ctx, "a")
		require.ErrorIs(t, err, fs.ErrNotExist)
		first, err := s.Put(ctx, "a", []byte("one"), "")
		require.NoError(t, err)
		_, err = s.Put(ctx, "a", []byte("two"), "")
		require.ErrorIs(t, err, stage.ErrConflict)
		large := bytes.Repeat([]byte("three"), 2<<20)
		second, err := s.Put(ctx, "a", large, first)
		require.NoError(t, err)
		_, err = s.Put(ctx, "a", []byte("four"), first)
		require.ErrorIs(t, err, stage.ErrConflict)
		data, version, err := s.Get(ctx, "a")
		require.NoError(t, err)
		assert.True(t, bytes.Equal(large, data))
		assert.Equal(t, second, version)

		for _, name := range []string{"in/b +%41?é#", "in/deeper/c", "inside/d"} {
			_, err = s.Put(ctx, name, []byte(name), "")
			require.NoError(t, err)
		}
		for folder, want := range map[string][]string{".": {"a"}, "in": {"b +%41?é#"}, "none": nil} {
			names, err := s.List(ctx, folder)
			require.NoError(t, err)
			assert.ElementsMatch(t, want, slices.DeleteFunc(names, func(name string) bool { return name == "write.lock" }))
		}
		for range 2 {
			require.NoError(t, s.Delete(ctx, "a"))
		}
		_, err = s.Put(ctx, "a", []byte("five"), second)
		require.ErrorIs(t, err, stage.ErrConflict)
		_, err = s.Put(ctx, "../a", nil, "")
		assert.ErrorContains(t, err, `the name "../a"`)
	})
}

// Each writer adds one to a number, on the condition that it is the number that was read.
func TestOnlyOneOfSomeRivalsWins(t *testing.T) {
	bothKinds(t, func(t *testing.T, s stage.Store) {
		_, err := s.Put(t.Context(), "count", []byte("0"), "")
		require.NoError(t, err)
		var wins atomic.Int64
		var writers sync.WaitGroup
		for range 3 {
			writers.Go(func() {
				for range 15 {
					text, version, err := s.Get(t.Context(), "count")
					assert.NoError(t, err)
					n, _ := strconv.Atoi(string(text))
					if _, err := s.Put(t.Context(), "count", []byte(strconv.Itoa(n+1)), version); err == nil {
						wins.Add(1)
					} else {
						assert.ErrorIs(t, err, stage.ErrConflict)
					}
				}
			})
		}
		writers.Wait()
		text, _, err := s.Get(t.Context(), "count")
		require.NoError(t, err)
		assert.Equal(t, strconv.FormatInt(wins.Load(), 10), string(text))
	})
}

func TestAListOfSeveralPages(t *testing.T) {
	s := open(t, s3test.New(t))
	var want []string
	var writers errgroup.Group
	writers.SetLimit(8)
	for i := range 1010 {
		want = append(want, strconv.Itoa(i))
		writers.Go(func() error { _, err := s.Put(t.Context(), strconv.Itoa(i), []byte("x"), ""); return err })
	}
	require.NoError(t, writers.Wait())
	names, err := s.List(t.Context(), ".")
	require.NoError(t, err)
	assert.ElementsMatch(t, want, names)
}

const keys, rounds = 20_000, 5

// countOn counts each key's events, until it is suspended at an index. It returns the last count.
func countOn(t *testing.T, s stage.Store, until event.Index) (last int, err error) {
	p := stage.NewPipeline(stage.CheckpointsIn(s, 20*time.Millisecond), stage.Capacity(1000))
	n := make([]int, keys*rounds)
	for i := range n {
		n[i] = i % keys
	}
	keyed := operators.KeyBy(source.Slice(p, n), func(key int) (int, int) { return key, key })
	counts := operators.ScanByKey(keyed, nil, func(count *int, _ event.Event[int]) (int, bool) { *count++; return *count, true })
	sink.Func(counts, func(e event.Event[event.Keyed[int, int]]) error {
		last = e.Value.Value
		if e.Index == until {
			p.Suspend()
		}
		// A suspend waits for the write under way. The job must not reach its end meanwhile.
		if until >= 0 && e.Index > until && e.Index%2 == 0 {
			time.Sleep(time.Millisecond)
		}
		assert.EqualValues(t, e.Index/keys+1, last)
		return nil
	})
	err = p.Run(t.Context())
	return last, err
}

func checkResumes(t *testing.T, s stage.Store) {
	midway, err := countOn(t, s, keys)
	require.NoError(t, err)
	require.Less(t, midway, rounds)
	saved, err := stage.Inspect(t.Context(), s)
	require.NoError(t, err)
	assert.EqualValues(t, keys, saved.Stages[2].Keys)
	last, err := countOn(t, s, -1)
	require.NoError(t, err)
	assert.Equal(t, rounds, last)
}

func TestAJobResumes(t *testing.T) { checkResumes(t, open(t, s3test.New(t))) }

func TestFaultsThatPassAreRiddenOut(t *testing.T) {
	fake := s3test.Fake(t)
	var requests atomic.Int64
	checkResumes(t, open(t, s3test.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch answer := httptest.NewRecorder(); requests.Add(1) % 7 {
		case 1:
			http.Error(w, "<Error><Code>SlowDown</Code></Error>", http.StatusServiceUnavailable)
		case 3:
			http.Error(w, "<Error><Code>ConditionalRequestConflict</Code></Error>", http.StatusConflict)
		case 5: // it is done, and the answer breaks off
			fake.ServeHTTP(answer, r)
			if r.Method == http.MethodGet && answer.Code == http.StatusOK {
				w.Header().Set("Content-Length", strconv.Itoa(answer.Body.Len()))
				_, _ = w.Write(answer.Body.Bytes()[:answer.Body.Len()/2])
				_ = http.NewResponseController(w).Flush()
			}
			panic(http.ErrAbortHandler)
		default:
			fake.ServeHTTP(w, r)
		}
	}))))
}

func TestAServerThatCannotFenceIsRefused(t *testing.T) {
	for header, want := range map[string]string{"If-Match": "a file has not changed", "If-None-Match": "a file is new"} {
		fake := s3test.Fake(t)
		last, err := countOn(t, open(t, s3test.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.Header.Del(header)
			fake.ServeHTTP(w, r)
		}))), -1)
		assert.ErrorContains(t, err, "the checkpoint store s3://braid/state: it does not enforce a write's condition that "+want)
		assert.Zero(t, last)
	}
}

func TestErrors(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	answering := func(status int, code string) s3test.Place {
		return s3test.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "<Error><Code>"+code+"</Code></Error>", status)
		}))
	}
	silent := s3test.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	at := s3test.New(t)
	for want, s := range map[string]stage.Store{
		"could not be reached in 300ms: .*connection refused":              hasty(t, s3test.Place{Endpoint: gone.URL}),
		"could not be reached in 300ms: the server did not answer in time": hasty(t, silent),
		"s3://braid/state: reading state/head.json: .*AccessDenied":        open(t, answering(http.StatusForbidden, "AccessDenied")),
		"s3://absent: .*NoSuchBucket":                                      Store(at.Client(t), "absent", ""),
		"its client is nil":                                                Store(nil, "b", ""),
		"with no .. in it":                                                 Store(at.Client(t), "b", "a/../c"),
	} {
		_, err := countOn(t, s, -1)
		assert.Regexp(t, want, err)
	}
}
