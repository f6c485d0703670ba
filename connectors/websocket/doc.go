// Package websocket brings the messages of a WebSocket server into a pipeline.
//
// A [Feed] says where to connect, what to subscribe to and how to turn a
// message into events. [Source] reads it, and takes the options of package
// source. A lost connection is never passed over in silence: it fails the run,
// or is reported as an [Outage] and replaced. A restart from a checkpoint is
// reported in the same way.
package websocket
