// Package s3test gives a test a folder in a bucket: on the server at BRAID_S3, or else on one within the process.
package s3test

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/require"
)

// These are what .ci/servers sets up.
const (
	Bucket = "braid"
	Region = "us-east-1"

	key, secret = "braid", "not-a-secret"
)

// Place is a folder that no other test uses.
type Place struct{ Endpoint, Folder string }

// New returns a Place.
func New(t testing.TB) Place {
	if endpoint := os.Getenv("BRAID_S3"); endpoint != "" {
		return Place{endpoint, rand.Text()}
	}
	return Serve(t, Fake(t))
}

// Fake returns a server that has the Bucket, in memory.
func Fake(t testing.TB) http.Handler {
	backend := s3mem.New()
	require.NoError(t, backend.CreateBucket(Bucket))
	return gofakes3.New(backend, gofakes3.WithLogger(gofakes3.DiscardLog())).Server()
}

// Serve returns a Place on a handler.
func Serve(t testing.TB, h http.Handler) Place {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return Place{server.URL, "state"}
}

// Client returns a client of the server, whose connections end with the test.
func (p Place) Client(t testing.TB) *s3.Client {
	transport := &http.Transport{MaxIdleConnsPerHost: 64}
	t.Cleanup(transport.CloseIdleConnections)
	return s3.New(s3.Options{
		BaseEndpoint: &p.Endpoint, UsePathStyle: true, Region: Region, HTTPClient: &http.Client{Transport: transport},
		Credentials: credentials.NewStaticCredentialsProvider(key, secret, ""),
	})
}

// Environment has the variables that lead another process's SDK to the server, and nowhere else.
func (p Place) Environment() []string {
	return []string{
		"AWS_ENDPOINT_URL_S3=" + p.Endpoint, "AWS_REGION=" + Region, "AWS_ACCESS_KEY_ID=" + key, "AWS_SECRET_ACCESS_KEY=" + secret,
		"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull, "AWS_PROFILE=", "AWS_SESSION_TOKEN=",
	}
}
