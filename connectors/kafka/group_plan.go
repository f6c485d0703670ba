package kafka

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/internal/checkpoints/vault"
)

const planName = "group.json"

// plan is what all processes of a job must agree on. The first writes it to the store, where its JSON is a stored format.
type plan struct {
	Group string `json:"group"`
	// Topic is the one whose partitions the group shares out. With only one, any assignor keeps the partitions
	// of a number together.
	Topic      string `json:"topic"`
	Partitions int    `json:"partitions"`
}

// agree returns the job's plan, if it suits the group and its topics.
func agree(ctx context.Context, client *kgo.Client, g *Group) (plan, error) {
	layouts, err := awaitTopics(ctx, client, g.Topics)
	if err != nil {
		return plan{}, err
	}
	mine := plan{Group: g.Name, Topic: g.Topics[0], Partitions: len(layouts[0].leaders)}
	found, err := loadPlan(ctx, g)
	if errors.Is(err, fs.ErrNotExist) {
		if err := checkAlike(layouts); err != nil {
			return plan{}, err
		}
		text, _ := json.Marshal(mine) // strings and numbers never fail
		if _, err = g.Store.Put(ctx, planName, append(text, '\n'), ""); err == nil || errors.Is(err, vault.ErrConflict) {
			found, err = loadPlan(ctx, g)
		}
	}
	path := vault.Path(g.Store, planName)
	switch {
	case err != nil:
		return plan{}, fmt.Errorf("%s: %w", path, err)
	case found.Group != g.Name:
		return plan{}, fmt.Errorf("its store is that of the group %q: give each job a store of its own. To rename a group, stop all its processes and remove %s", found.Group, path)
	case !slices.Contains(g.Topics, found.Topic):
		return plan{}, fmt.Errorf("it shares out the partitions of topic %s, which is not among its Topics: to do without that topic, stop all its processes and remove %s", found.Topic, path)
	}
	for _, l := range layouts {
		if err := checkCount(l, found.Partitions); err != nil {
			return plan{}, err
		}
	}
	return found, nil
}

func loadPlan(ctx context.Context, g *Group) (p plan, err error) {
	text, _, err := g.Store.Get(ctx, planName)
	if err == nil && (json.Unmarshal(text, &p) != nil || p.Partitions < 1) {
		err = errors.New("it is damaged: stop all processes of the group, and remove it")
	}
	return p, err
}

// awaitTopics returns the layouts of some topics, once the brokers know them all.
func awaitTopics(ctx context.Context, client *kgo.Client, topics []string) ([]layout, error) {
	ctx, cancel := context.WithTimeout(ctx, firstContact)
	defer cancel()
	var cause error
	for began, failures := time.Now(), 0; ; failures++ {
		var layouts []layout
		err := client.Ping(ctx) // the retries of any other request would hide why it failed
		if err == nil {
			layouts, err = describe(ctx, client, topics...)
		}
		for _, l := range layouts {
			if errors.Is(l.err, kerr.UnknownTopicOrPartition) && time.Since(began) > topicGrace {
				return nil, fmt.Errorf("topic %s does not exist, or has been deleted", l.topic)
			}
			err = cmp.Or(err, l.err)
		}
		if err == nil || !passes(err) {
			return layouts, err
		}
		if ctx.Err() == nil {
			cause = err
		}
		if sleep(ctx, backoff(failures)) != nil {
			return nil, fmt.Errorf("the brokers could not be reached in %v: %w", firstContact, cmp.Or(cause, err))
		}
	}
}

func checkAlike(layouts []layout) error {
	first := layouts[0]
	for _, l := range layouts {
		if len(l.leaders) != len(first.leaders) {
			return fmt.Errorf("topic %s has %d partitions and topic %s has %d, so a key's records would not meet: copy one to a topic with the other's number",
				first.topic, len(first.leaders), l.topic, len(l.leaders))
		}
	}
	return nil
}

// checkCount reports a topic that has another number of partitions than the job. One whose layout is not known passes.
func checkCount(l layout, partitions int) error {
	if l.err != nil || len(l.leaders) == partitions {
		return nil
	}
	return lastingf("topic %s has %d partitions, but the job has %d, so a key's records would not reach its state. "+
		"The checkpoints are kept. To use another number, start a new job, with a new group and store", l.topic, len(l.leaders), partitions)
}
