package kafka

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// reader fetches the partitions of a [Subscription]. It makes its own requests through the
// client, whose consumer neither tells when a partition is at its end nor when a broker is away,
// and throws away what it has fetched of a partition that is paused.
//
// One goroutine owns its state and calls the user's functions. Others only wait, for a broker or
// for room, and then post what is to be done.
type reader struct {
	settings
	out    outlet
	client *kgo.Client

	origin       *origin
	restored     map[string]position
	partitions   []*partition
	byTopic      map[string][]*partition
	unfinished   int
	brokers      map[int32]*broker
	missingSince map[string]time.Time
	turns        int64 // counts the answers that brought records
	behind       int64 // of all partitions

	waiters sync.WaitGroup
	posts   chan func() error
	stale   chan struct{} // asks for the layouts
	saved   atomic.Bool   // a checkpoint of this run has the origin
	report  *reporter
}

// partition is how far the reader has got with one.
type partition struct {
	address
	id     [16]byte // the topic's
	inbox  inbox
	leader leader
	next   position
	until  int64
	behind int64 // the offsets that were left to read, by the last answer

	fresh   bool // it is to begin with whatever is oldest, and has not yet
	checked bool // its leader is known to have the log that was read
	busy    bool // a request for it is under way
	paused  bool // its inbox is full
	atEnd   bool // by the last answer

	turn      int64   // when it last got records
	expansion float64 // the memory that those took, for each byte that was fetched
}

func (p *partition) finished() bool { return p.next.Offset >= p.until }

// lose notes that it is no longer known whether the partition has more.
func (p *partition) lose() {
	p.atEnd = false
	p.inbox.CaughtUp(false)
}

func read(ctx context.Context, s settings, out outlet) error {
	client, err := newClient(s.options)
	if err != nil {
		return err
	}
	defer client.Close()
	if m, _ := ctx.Value(memberKey{}).(*member); m != nil && s.shared() && s.group == "" {
		s.group = m.Name
	}
	r := &reader{
		settings: s, out: out, client: client,
		byTopic: map[string][]*partition{}, brokers: map[int32]*broker{}, missingSince: map[string]time.Time{},
		posts: make(chan func() error), stale: make(chan struct{}, 1),
	}
	r.report = startReporter(ctx, client, s)
	defer r.report.stop()
	out.OnSaved(func(saved map[string]position) error {
		r.saved.Store(true)
		r.report.offer(saved)
		return nil
	})
	if err := r.begin(ctx); err != nil {
		return err
	}
	r.report.offer(r.restored)
	if !out.Checkpointed() {
		defer r.reportRead()
	}

	ctx, cancel := context.WithCancel(ctx)
	defer r.waiters.Wait()
	defer cancel()
	r.waiters.Go(func() { r.watchLayouts(ctx) })
	if out.Checkpointed() && len(r.restored) == 0 && s.from != (Start{}) {
		r.waiters.Go(func() { r.saveOrigin(ctx) })
	}
	return r.loop(ctx)
}

func (r *reader) loop(ctx context.Context) error {
	alarm := time.NewTimer(time.Hour)
	defer alarm.Stop()
	for r.unfinished > 0 {
		alarm.Reset(r.dispatch(ctx))
		select {
		case do := <-r.posts:
			if err := do(); err != nil {
				return err
			}
		case <-alarm.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// post has the reader's goroutine call do, unless the run ends first.
func (r *reader) post(ctx context.Context, do func() error) {
	select {
	case r.posts <- do:
	case <-ctx.Done():
	}
}

// watchLayouts looks for new leaders and partitions, often and whenever a request has failed.
func (r *reader) watchLayouts(ctx context.Context) {
	const leastPause = 100 * time.Millisecond
	period := 500 * time.Millisecond
	if r.of > 0 { // there may be a thousand such pipelines
		period = 5 * time.Second
	}
	for sleep(ctx, leastPause) == nil {
		select {
		case <-time.After(period - leastPause):
		case <-r.stale:
		case <-ctx.Done():
			return
		}
		layouts, err := r.describe(ctx)
		r.post(ctx, func() error {
			if !r.out.Checkpointed() {
				r.reportRead()
			}
			if err == nil {
				return r.follow(layouts)
			}
			clear(r.missingSince)
			if passes(err) {
				r.out.CountFailure()
				return nil
			}
			return err
		})
	}
}

// follow takes note of the layouts.
func (r *reader) follow(layouts []layout) error {
	for _, l := range layouts {
		if err := r.checkTopic(l); err != nil {
			return err
		}
	}
	if added := r.add(layouts); len(added) > 0 {
		for i, in := range r.out.open(names(added)...) {
			r.attach(added[i], in)
		}
	}
	for _, l := range layouts {
		known := r.byTopic[l.topic]
		for i, now := range l.leaders[:min(len(l.leaders), len(known))] {
			// A broker may describe an election that is older than one that another has.
			if p := known[i]; now != p.leader && (now.epoch >= p.leader.epoch || now.epoch == noEpoch) {
				p.leader, p.checked = now, false
				p.lose()
			}
		}
	}
	return nil
}

// add returns the partitions that are new to the reader. A batch job takes none that are new to it.
func (r *reader) add(layouts []layout) (added []*partition) {
	for _, l := range layouts {
		e := r.origin.Topics[l.topic]
		count := max(len(l.leaders), len(e.From))
		if r.untilEnd {
			count = len(e.From)
		}
		for i := len(r.byTopic[l.topic]); l.err == nil; i++ {
			p := &partition{address: address{l.topic, e.First + int32(i)}, id: l.id, leader: noLeader, until: math.MaxInt64, expansion: firstExpansion}
			next, restored := r.restored[p.name()]
			if i >= count && !restored {
				break
			}
			if p.next = next; !restored {
				p.next = e.start(p.number)
			}
			if r.untilEnd {
				p.until = e.Until[i]
			}
			r.byTopic[l.topic], added = append(r.byTopic[l.topic], p), append(added, p)
		}
	}
	return added
}

func names(partitions []*partition) (all []string) {
	for _, p := range partitions {
		all = append(all, p.name())
	}
	return all
}

// attach begins to read a partition.
func (r *reader) attach(p *partition, in inbox) {
	p.inbox, r.partitions = in, append(r.partitions, p)
	if p.finished() {
		in.End()
	} else {
		r.unfinished++
	}
}

// reportRead is for a run with no checkpoints.
func (r *reader) reportRead() {
	if r.group == "" {
		return
	}
	read := map[string]position{originName: {Origin: r.origin}}
	for _, p := range r.partitions {
		read[p.name()] = p.next
	}
	r.report.offer(read)
}
