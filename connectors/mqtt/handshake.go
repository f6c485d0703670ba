package mqtt

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"
)

const handshakeTimeout = 30 * time.Second

// refusal is a failure that a new connection would not cure.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// passing lists the reason codes, of CONNACK and DISCONNECT alike, after which it is worth
// connecting again.
var passing = []byte{
	packets.DisconnectNormalDisconnection, packets.DisconnectUnspecifiedError, packets.DisconnectImplementationSpecificError,
	packets.ConnackServerUnavailable, packets.DisconnectServerBusy, packets.DisconnectServerShuttingDown,
	packets.DisconnectKeepAliveTimeout, packets.DisconnectMessageRateTooHigh, packets.DisconnectQuotaExceeded,
	packets.DisconnectAdministrativeAction, packets.DisconnectUseAnotherServer, packets.DisconnectConnectionRateExceeded,
	packets.DisconnectMaximumConnectTime,
}

// reason words a reason code, from paho's text for it and the broker's own.
func reason(code byte, text string, p *packets.Properties) string {
	text, _, _ = strings.Cut(text, " - ")
	text = strings.TrimSpace(fmt.Sprintf("%s (code 0x%02X)", strings.TrimSuffix(text, "."), code))
	if p != nil && p.ReasonString != "" {
		text += fmt.Sprintf(": %.200q", p.ReasonString)
	}
	return text
}

// dismissal is the error for a DISCONNECT from the broker.
func dismissal(d *packets.Disconnect) error {
	err := fmt.Errorf("the broker closed the connection: %s", reason(d.ReasonCode, d.Reason(), d.Properties))
	switch {
	case d.ReasonCode == packets.DisconnectSessionTakenOver:
		return refusal{fmt.Errorf("%w: another client has the same ClientID", err)}
	// That is also how a broker says that a token has expired. If the next is no better, the CONNACK says so.
	case d.ReasonCode == packets.DisconnectNotAuthorized, slices.Contains(passing, d.ReasonCode):
		return err
	}
	return refusal{err}
}

// connect opens a connection, and has the broker accept it.
func (e *endpoint) connect(ctx context.Context, clientID string, expiry uint32) (*connection, error) {
	hello, err := e.greeting(clientID, expiry)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	socket, err := e.dial(ctx)
	if err != nil {
		return nil, err
	}
	disarm := context.AfterFunc(ctx, func() { _ = socket.Close() })
	welcome, err := e.handshake(socket, hello)
	if !disarm() {
		err = fmt.Errorf("the broker has not answered: %w", ctx.Err())
	}
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	keepAlive := hello.KeepAlive
	if theirs := welcome.Properties.ServerKeepAlive; theirs != nil {
		keepAlive = *theirs
	}
	if keepAlive == 0 { // the broker needs no pings, but a dead connection must still be noticed
		keepAlive = keepAliveSeconds
	}
	return newConnection(socket, welcome, time.Duration(keepAlive)*time.Second), nil
}

func (e *endpoint) handshake(socket net.Conn, hello *packets.Connect) (*packets.Connack, error) {
	for say := packets.Packet(hello); ; {
		data, err := encode(say)
		if err == nil {
			_, err = socket.Write(data)
		}
		if err != nil {
			return nil, err
		}
		answer, err := packets.ReadPacket(socket)
		if err != nil {
			return nil, fmt.Errorf("no answer in MQTT 5: %w", err)
		}
		switch p := answer.Content.(type) {
		case *packets.Connack:
			return p, e.accepted(p)
		case *packets.Auth:
			if e.Auth == nil {
				return nil, refusal{errors.New("the broker sent a challenge, but the Broker has no Auth")}
			}
			response := e.Auth.Authenticate(paho.AuthFromPacketAuth(p))
			if response == nil {
				return nil, refusal{errors.New("the Broker's Auth has no answer to a challenge")}
			}
			say = response.Packet()
		default:
			return nil, fmt.Errorf("the broker answered with %s, not CONNACK", answer.PacketType())
		}
	}
}

func (e *endpoint) accepted(c *packets.Connack) error {
	if c.ReasonCode == packets.ConnackSuccess {
		if e.Auth != nil {
			e.Auth.Authenticated()
		}
		return nil
	}
	err := fmt.Errorf("the broker refused the connection: %s", reason(c.ReasonCode, c.Reason(), c.Properties))
	if slices.Contains(passing, c.ReasonCode) {
		return err
	}
	return refusal{err}
}
