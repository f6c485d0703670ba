// Package kafka reads and writes Apache Kafka topics, on the client franz-go.
//
// [Subscribe] merges the partitions of some topics into one stream, in index order. Under
// [github.com/braid/braid/stage.Checkpoints] their offsets are part of each checkpoint,
// so every record counts once however the process ended. [Publish] writes ordinary records, and under
// checkpoints a reader of committed records sees each of them once.
//
// Brokers, TLS and SASL are set with the client's own options. None of those reaches an
// error, a stage's name or a checkpoint.
package kafka
