package main

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/config"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/braid/braid/connectors/s3"
	"github.com/braid/braid/stage"
)

// openStore returns the store of checkpoints that -state names.
func openStore(ctx context.Context, state string) (stage.Store, error) {
	place, isBucket := strings.CutPrefix(state, "s3://")
	if !isBucket {
		return stage.Folder(state), nil
	}
	bucket, folder, _ := strings.Cut(place, "/")
	return inBucket(ctx, bucket, folder)
}

func inBucket(ctx context.Context, bucket, folder string) (stage.Store, error) {
	settings, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, err
	}
	client := awss3.NewFromConfig(settings, func(o *awss3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil // a server of your own has no host name for each bucket
	})
	return s3.Store(client, bucket, folder), nil
}
