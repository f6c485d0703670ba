// Package s3 keeps checkpoints in a bucket of Amazon S3, or of a server that speaks its protocol and has
// conditional writes. It uses the AWS SDK, whose client has the region, the endpoint and the credentials.
package s3

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/braid/braid/stage"
)

// Store returns a [stage.Store] of the objects in a folder of a bucket, which must exist. The folder is a prefix
// such as "jobs/orders", or "" for the whole bucket. Give each job its own.
//
// A request that gets no answer, or a server's error, is made again for 30 seconds. Then it fails the run.
//
// To test your server with rival writers, set BRAID_S3 to its URL and run this package's
// tests. Package connectors/internal/s3test has the bucket and the key that they use.
func Store(client *s3.Client, bucket, folder string) stage.Store {
	s := &store{client: client, bucket: bucket, folder: path.Clean("./" + folder), patience: patience}
	switch {
	case client == nil:
		s.err = errors.New("its client is nil")
	case bucket == "":
		s.err = errors.New("its bucket has no name")
	case !fs.ValidPath(s.folder) || strings.Contains("/"+folder+"/", "/../"):
		s.err = fmt.Errorf("its folder %q must be UTF-8, with no .. in it", folder)
	}
	return s
}

type store struct {
	client         *s3.Client
	bucket, folder string
	patience       timing
	err            error // of its arguments
}

func (s *store) String() string { return "s3://" + path.Join(s.bucket, s.folder) }

func (s *store) key(name string) *string { return new(path.Join(s.folder, name)) }

func (s *store) Get(ctx context.Context, name string) (data []byte, version string, err error) {
	err = s.do(ctx, "reading", name, func(a *attempt) error {
		out, err := s.client.GetObject(a, &s3.GetObjectInput{Bucket: &s.bucket, Key: s.key(name)}, once)
		if err != nil {
			return err
		}
		defer func() { _ = out.Body.Close() }() // nothing was written to it
		size := aws.ToInt64(out.ContentLength)
		a.allowFor(size)
		body := bytes.NewBuffer(make([]byte, 0, min(max(size, 0), 1<<30)+bytes.MinRead))
		_, err = io.Copy(body, out.Body)
		data, version = body.Bytes(), aws.ToString(out.ETag)
		return err
	})
	if codeOf(err) == "NoSuchKey" {
		return nil, "", fmt.Errorf("%v/%s: %w", s, name, fs.ErrNotExist)
	}
	return data, version, err
}

func (s *store) Put(ctx context.Context, name string, data []byte, version string) (written string, err error) {
	err = s.do(ctx, "writing", name, func(a *attempt) error {
		a.allowFor(int64(len(data)))
		body := &lentBytes{data: bytes.NewReader(data)}
		defer body.takeBack()
		in := &s3.PutObjectInput{Bucket: &s.bucket, Key: s.key(name), Body: body, IfMatch: &version}
		if version == "" {
			in.IfMatch, in.IfNoneMatch = nil, new("*")
		}
		out, err := s.client.PutObject(a, in, once)
		if err == nil {
			written = aws.ToString(out.ETag)
		}
		return err
	})
	switch {
	case statusOf(err) == http.StatusPreconditionFailed, codeOf(err) == "NoSuchKey":
		return "", fmt.Errorf("%v/%s: %w", s, name, stage.ErrConflict)
	case statusOf(err) == http.StatusNotImplemented, err == nil && written == "":
		return "", errors.Join(errors.New("the server has no conditional writes, so two processes could overwrite each other's state"), err)
	}
	return written, err
}

func (s *store) List(ctx context.Context, folder string) (names []string, err error) {
	prefix := strings.TrimPrefix(*s.key(folder)+"/", "./")
	err = s.do(ctx, "listing", folder, func(a *attempt) error {
		names = nil
		pages := s3.NewListObjectsV2Paginator(s.client, &s3.ListObjectsV2Input{Bucket: &s.bucket, Prefix: &prefix, Delimiter: new("/")})
		for pages.HasMorePages() {
			page, err := pages.NextPage(a, once)
			if err != nil {
				return err
			}
			a.allowFor(0)
			for _, object := range page.Contents {
				if name := strings.TrimPrefix(aws.ToString(object.Key), prefix); name != "" { // which a console makes for a folder
					names = append(names, name)
				}
			}
		}
		return nil
	})
	return names, err
}

func (s *store) Delete(ctx context.Context, name string) error {
	return s.do(ctx, "removing", name, func(a *attempt) error {
		_, err := s.client.DeleteObject(a, &s3.DeleteObjectInput{Bucket: &s.bucket, Key: s.key(name)}, once)
		return err
	})
}
