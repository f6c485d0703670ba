// Package mqtt reads and writes the messages of an MQTT 5 broker, with QoS 1.
//
// A session is what the broker keeps for a client while that is away: its
// subscriptions, and the messages that it has not acknowledged. [Subscribe]
// acknowledges a message once a checkpoint holds it, and [Publish] lets a checkpoint
// be taken once the broker has acknowledged all before it. So both deliver at least
// once, however the process ends, provided that the broker keeps what it was given.
//
// Messages and settings are the types of github.com/eclipse/paho.golang.
package mqtt
