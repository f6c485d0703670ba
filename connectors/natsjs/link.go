package natsjs

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/semaphore"
)

// A default server drops a connection as a slow consumer when 64 MiB are queued for
// it. These limits keep all the readers on one connection well below that.
const (
	pullBudget   = 16 << 20 // bytes that pulls have asked for
	largeBudget  = 4 << 20  // messages that are too large for a pull's share of that
	lookupBudget = 24 << 20 // messages that are fetched one by one
)

// link is what the readers on one connection share.
type link struct {
	feeds         atomic.Int64 // those that have a consumer, or are making one
	large, lookup *semaphore.Weighted
}

// links holds a *link for each connection that is still in use.
var links sync.Map

func linkOf(conn *nats.Conn) *link {
	key := weak.Make(conn)
	l, found := links.Load(key)
	if found {
		return l.(*link)
	}
	l, found = links.LoadOrStore(key, &link{large: semaphore.NewWeighted(largeBudget), lookup: semaphore.NewWeighted(lookupBudget)})
	if !found {
		runtime.AddCleanup(conn, func(key weak.Pointer[nats.Conn]) { links.Delete(key) }, key)
	}
	return l.(*link)
}

// share is the most bytes that one pull may ask for.
func (l *link) share() int { return pullBudget / int(max(l.feeds.Load(), 1)) }

// reserve waits until one message of any size fits in a budget.
func reserve(ctx context.Context, conn *nats.Conn, budget *semaphore.Weighted) (release func(), err error) {
	size := min(conn.MaxPayload(), largeBudget)
	if err := budget.Acquire(ctx, size); err != nil {
		return nil, err
	}
	return func() { budget.Release(size) }, nil
}
