package mqtt

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"
)

// Broker says how to reach a broker. Each source and sink makes a connection of its
// own, so they may share one Broker. URL is required.
//
// A lost connection is tried again, with waits of up to 5 seconds, unless the broker
// refuses the login or says that another client has the id. Mosquitto 2.0 does not say
// that, so ten connections in a row that end within 2 seconds also fail the run.
type Broker struct {
	// URL is mqtt://host:port, or mqtts://host:port for TLS. The ports default to 1883
	// and 8883.
	URL string
	// Username and Password may also be given in the URL.
	Username, Password string
	// TLS holds the settings for mqtts, such as roots or a client's certificate.
	TLS *tls.Config
	// Dial, if set, opens the connection to "host:port", through a proxy or a WebSocket
	// perhaps. For mqtts, TLS runs on top of it.
	Dial func(ctx context.Context, address string) (net.Conn, error)
	// Connect, if set, may change each CONNECT packet: its will, its keep-alive of 30
	// seconds, a password that expires, or its properties. It cannot change the client's
	// identifier or ask for a clean start. An error counts as a failure to connect.
	Connect func(*paho.Connect) error
	// Auth answers the broker's challenges, for an AuthMethod that Connect has set.
	Auth paho.Auther
	// OnOutage, if set, is told why a connection was lost, and why each attempt to replace
	// it failed. It returns nil to go on trying, or an error to fail the run.
	OnOutage func(cause error) error
}

const (
	keepAliveSeconds = 30
	neverExpires     = math.MaxUint32
)

// endpoint is a Broker whose URL has been read.
type endpoint struct {
	Broker
	address string
}

func newEndpoint(b Broker) (endpoint, error) {
	u, err := url.Parse(b.URL) // its errors quote the URL, which may hold a password
	if err != nil || u.Scheme != "mqtt" && u.Scheme != "mqtts" || u.Hostname() == "" || len(u.Path) > 1 || u.RawQuery+u.Fragment != "" {
		return endpoint{}, errors.New("the Broker's URL must have the form mqtt://host:port or mqtts://host:port")
	}
	password, _ := u.User.Password()
	b.Username, b.Password = cmp.Or(b.Username, u.User.Username()), cmp.Or(b.Password, password)
	port := "1883"
	switch {
	case u.Scheme == "mqtts":
		port, b.TLS = "8883", cmp.Or(b.TLS.Clone(), new(tls.Config))
		b.TLS.ServerName = cmp.Or(b.TLS.ServerName, u.Hostname())
	case b.TLS != nil:
		return endpoint{}, errors.New("the Broker has TLS settings, but its URL does not start with mqtts://")
	}
	return endpoint{b, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))}, nil
}

func (e *endpoint) dial(ctx context.Context) (socket net.Conn, err error) {
	if e.Dial != nil {
		socket, err = e.Dial(ctx, e.address)
	} else {
		socket, err = new(net.Dialer).DialContext(ctx, "tcp", e.address)
	}
	if err != nil || e.TLS == nil {
		return socket, err
	}
	return tls.Client(socket, e.TLS), nil
}

// greeting returns the CONNECT packet for a session that outlives its connection by
// expiry seconds.
func (e *endpoint) greeting(clientID string, expiry uint32) (*packets.Connect, error) {
	c := &paho.Connect{
		ClientID: clientID, KeepAlive: keepAliveSeconds, Username: e.Username, Password: []byte(e.Password),
		Properties: &paho.ConnectProperties{SessionExpiryInterval: &expiry, ReceiveMaximum: new(uint16(receiveMaximum)), RequestProblemInfo: true},
	}
	if e.Connect != nil {
		if err := e.Connect(c); err != nil {
			return nil, fmt.Errorf("the Broker's Connect: %w", err)
		}
	}
	switch {
	case c.ClientID != clientID || c.CleanStart || c.Properties == nil:
		return nil, refusal{errors.New("the Broker's Connect must keep the ClientID and the Properties, and not set CleanStart")}
	case c.Properties.MaximumPacketSize != nil:
		return nil, refusal{errors.New("the Broker's Connect must not set a MaximumPacketSize: the broker would drop larger messages without a word")}
	}
	c.Properties.TopicAliasMaximum = nil
	c.UsernameFlag, c.PasswordFlag = c.Username != "", len(c.Password) > 0
	p := c.Packet()
	p.ProtocolName, p.ProtocolVersion = "MQTT", 5
	return p, nil
}
