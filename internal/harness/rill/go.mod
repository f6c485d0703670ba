module github.com/braid/braid/internal/harness/rill

go 1.26.0

require (
	github.com/destel/rill v0.9.0
	github.com/braid/braid v0.0.0
	github.com/stretchr/testify v1.12.1
	go.uber.org/goleak v1.3.0
)

require (
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

replace github.com/braid/braid => ../../..
