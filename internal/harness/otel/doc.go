// Package otel tests the manual's recipe for OpenTelemetry. It is a module of its own, so that
// the connectors do not choose a version of OpenTelemetry for their importers.
package otel
