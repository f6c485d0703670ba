// Package natsjs connects pipelines to NATS JetStream.
//
// # Ordinary messages
//
// [Subscribe] reads messages that any program has published, and acknowledges
// only those that a checkpoint holds. [Publish] stores one message for each event,
// once. Where the broker cannot show that nothing is lost or doubled, the run fails.
//
// # Topics
//
// A [Topic] is a stream of events on the broker, split by key into partitions,
// one subject each. [Write] fills a topic and [Read] merges its partitions in
// index order. With [Topic.Share], each of several workers reads and writes
// only its own partitions. Watermarks and the end of the stream cross the
// broker too, so an empty partition stalls nothing.
//
// A worker that is restarted reads its input again, from its checkpoint if it has
// one, and its sink passes over the results that the broker holds; see [Resume].
// Each message is stored only if the one before it is the last of its partition. So
// a lost or repeated publish leaves no gap and no double, however late it
// comes, and a new writer shuts the old one out.
//
// The connection, the JetStream stream and its retention are yours to set up.
// While the client reconnects, sources and sinks wait.
//
// # Why a result appears once
//
// Each partition has one message in flight. The broker stores it only if the message before
// it is the last of that subject (Nats-Expected-Last-Subject-Sequence), whatever its
// duplicate window. A new writer first stores a message with no events. From then on the
// broker refuses the old writer, which fails with [ErrReplaced] when it next publishes.
//
// # Expired partitions
//
// The broker's delete markers are passed over. On a stream with expiry, a writer leaves a
// note for its share: a durable consumer braid-note-…, from which nothing is pulled. There
// is no note if the stream has MaxConsumers or an InactiveThreshold limit, if it had no
// expiry when the writer started, or if the user may not make and list consumers.
//
// An empty partition with no note and no delete marker is taken for new, since the broker
// holds no trace of it. The exception is on a stream of only this topic. There it is taken
// for expired if the stream has lost any message and the topic has no note at all.
//
// # The broker and the network
//
//   - A reader of a topic uses one consumer for each partition, up to 64, and deletes them
//     when it stops. Those of a killed process go after ten seconds. A default server
//     allows 1,000 on a stream.
//   - A partition moves at most one message of 32 to 1,000 KiB for each round trip. A
//     message of several events also keeps to three quarters of max_payload, so that any
//     program can fetch it as base64.
//   - While the watermark advances, a quiet partition stores a message of a few hundred
//     bytes for each Heartbeat.
//   - The sources on one connection ask for 16 MiB at a time between them, and for less on
//     a slow link, so that the server does not drop it as a slow consumer. They fetch
//     larger messages a few at a time.
//   - Beyond a leaf node or a gateway, each look at a single message takes a temporary
//     consumer, so a start is slower.
//   - A subject transform must use only wildcard(n) and >, and keep the partitions apart.
//   - Readers, writers and checkpoints refuse a stream that was deleted and made again. A
//     server from before 2.15.3 may move a stream's time of creation, so there they also go
//     by its messages. If it holds none from before the checkpoint and its sequence has got
//     as far, it is taken for the same.
package natsjs
