package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/connectors/kafka"
	"github.com/braid/braid/connectors/monitor"
	"github.com/braid/braid/connectors/sqldb"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// order is a record's value, as JSON. A sender that is in doubt sends it again, with the same ID.
type order struct {
	ID       string    `json:"id" checkpoint:"ID"`
	Customer string    `json:"customer" checkpoint:"Customer"`
	Cents    int64     `json:"cents" checkpoint:"Cents"`
	Time     time.Time `json:"time" checkpoint:"Time"`
}

type total = event.Keyed[string, float64]

// The table has no unique key, so a row that was written twice would show.
const createTotals = "CREATE TABLE IF NOT EXISTS totals (minute TIMESTAMP NOT NULL, customer TEXT NOT NULL, cents BIGINT NOT NULL)"

// job is what the flags say.
type job struct {
	brokers, topic, database, state, group string
	every, idle, lateness, session         time.Duration
	untilEnd                               bool
	monitor                                *monitor.Monitor
}

func (j job) client() []kgo.Opt { return []kgo.Opt{kgo.SeedBrokers(strings.Split(j.brokers, ",")...)} }

// share runs the partitions that the group gives to this process. A customer's orders are all in one.
func (j job) share(ctx context.Context, store stage.Store, db *sql.DB, out io.Writer) error {
	group := kafka.Group{
		Client: append(j.client(), kgo.SessionTimeout(j.session)),
		Name:   j.group, Topics: []string{j.topic},
		Store: store, Every: j.every,
	}
	return kafka.RunGroup(ctx, group, func(p *stage.Pipeline) {
		number, of := p.Partition()
		_, _ = fmt.Fprintf(out, "taking partition %d of %d\n", number, of)
		j.wire(p, db)
	})
}

// wire adds up what each customer has ordered in each minute.
func (j job) wire(p *stage.Pipeline, db *sql.DB) {
	j.monitor.Watch("orders", p)
	orders := kafka.Subscribe(p,
		kafka.Subscription[order]{Client: j.client(), Topics: []string{j.topic}, Decode: decode, UntilEnd: j.untilEnd},
		source.Times(), source.Lateness(j.lateness), source.IdleTimeout(j.idle))
	byID := operators.KeyBy(orders, func(o order) (string, order) { return o.ID, o })
	once := operators.Throttle(byID, time.Hour).Named("once")
	spent := operators.KeyBy(once, func(o event.Keyed[string, order]) (string, float64) {
		return o.Value.Customer, float64(o.Value.Cents)
	})
	totals := operators.ResampleByKey(spent, operators.Every(time.Minute), window.ExpandingSum()).Named("totals")
	sqldb.Write(totals, db, "totals of "+j.topic, insert)
}

func decode(r *kgo.Record, emit func(event.Event[order])) error {
	var o order
	if err := json.Unmarshal(r.Value, &o); err != nil {
		return err
	}
	if o.ID == "" || o.Customer == "" || o.Time.IsZero() {
		return errors.New("an order needs an id, a customer and a time")
	}
	at, err := event.FromTime(o.Time)
	if err != nil {
		return err
	}
	emit(event.Event[order]{Index: at, Value: o})
	return nil
}

func insert(ctx context.Context, tx *sql.Tx, rows []event.Event[total]) error {
	var values []string
	var args []any
	for _, row := range rows {
		values = append(values, fmt.Sprintf("($%d, $%d, $%d)", len(args)+1, len(args)+2, len(args)+3))
		start := row.Index.Time().UTC().Add(-time.Minute) // a bar is stamped at its close
		args = append(args, start.Format(time.DateTime), row.Value.Key, int64(row.Value.Value))
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO totals VALUES "+strings.Join(values, ", "), args...)
	return err
}
