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
package natsjs
