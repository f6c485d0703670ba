package kafka

import (
	"fmt"
	"strconv"
)

// position is what a checkpoint holds of a partition.
type position struct {
	// Offset is the next to read.
	Offset int64 `checkpoint:"offset"`
	// Epoch is that of the leader that wrote the offset before, or noEpoch. It tells whether
	// the log is still the one that was read.
	Epoch int32 `checkpoint:"epoch"`
	// Origin is set only in the position of originName.
	Origin *origin `checkpoint:"origin"`
}

const noEpoch = -1

func (p position) String() string {
	if p.Origin != nil {
		return fmt.Sprint(p.Origin.Topics)
	}
	return strconv.FormatInt(p.Offset, 10)
}

// origin is what a job found when it first began, which a restart must not find anew. It is
// saved as the position of a partition with no records.
type origin struct {
	Topics map[string]extent `checkpoint:"topics"`
}

const originName = "(origin)"

// extent is the part of a topic that a job is to read.
type extent struct {
	// ID is new each time that the topic is made. Brokers before Kafka 2.8 have none.
	ID [16]byte `checkpoint:"id"`
	// From and Until have an offset for each partition from the First. Only a batch job heeds Until.
	First int32   `checkpoint:"first"`
	From  []int64 `checkpoint:"from"`
	Until []int64 `checkpoint:"until"`
}

func (e extent) String() string { return fmt.Sprint(e.From) }

// start returns where a partition begins. One that was added later is read whole.
func (e extent) start(partition int32) position {
	i := int(partition - e.First)
	if i >= len(e.From) {
		return position{Epoch: noEpoch}
	}
	return position{Offset: e.From[i], Epoch: noEpoch}
}

// address names a partition.
type address struct {
	topic  string
	number int32
}

func (a address) String() string { return fmt.Sprintf("topic %s, partition %d", a.topic, a.number) }

// name is the partition's in the stream and in checkpoints.
func (a address) name() string { return a.topic + "/" + strconv.Itoa(int(a.number)) }
