package stage

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/checkpoints/image"
)

// save records the crew's unfinished jobs.
func (c *crew) save(r *image.Stage) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var calls image.Calls
	for _, j := range c.jobs {
		if !j.retired {
			calls.Jobs = append(calls.Jobs, j.record())
		}
	}
	if c.gathering != nil {
		calls.Gathering = new(c.gathering.record())
	}
	r.Held = calls.Events()
	r.Own, err = calls.Marshal(c.in.from.typ, c.results)
	return err
}

func (j *job) record() image.Job {
	r := image.Job{Events: j.events.Batch(), Results: j.results.Batch(), Emitted: j.emitted, Sum: j.sum, Summed: j.summed, Done: j.done}
	if j.done {
		r.Events.Index = []event.Index{j.first}
	}
	return r
}

// load takes up the jobs that a checkpoint holds. A call that had not returned is made again.
func (c *crew) load(data []byte, with *codec.Evolution) error {
	var calls image.Calls
	if err := calls.Unmarshal(data, c.in.from.typ, c.results, with); err != nil {
		return err
	}
	for _, r := range calls.Jobs {
		j := c.jobOf(r)
		j.summed = j.summed && !with.Adapted // the sum is of values of another type
		c.jobs = append(c.jobs, j)
		c.open++
		c.announce(j)
		if !j.done {
			j.repeats = j.emitted
			c.unstarted.add(j)
		}
	}
	if calls.Gathering != nil {
		c.gathering = c.jobOf(*calls.Gathering)
	}
	return nil
}

func (c *crew) jobOf(r image.Job) *job {
	j := c.newJob()
	j.first, j.emitted, j.sum, j.summed, j.done = r.Events.Index[0], r.Emitted, r.Sum, r.Summed, r.Done
	j.results.Extend(r.Results)
	if !j.done {
		j.events.Extend(r.Events)
	}
	return j
}
