package main

import (
	"errors"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const anyPort = server.RANDOM_PORT

// startBroker runs a server on loopback that keeps its streams in dir.
func startBroker(dir string, port int) (*server.Server, error) {
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: port, JetStream: true, StoreDir: dir, NoSigs: true})
	if err != nil {
		return nil, err
	}
	broker.Start()
	if !broker.ReadyForConnections(30 * time.Second) {
		broker.Shutdown()
		return nil, errors.New("the embedded broker did not start")
	}
	return broker, nil
}
