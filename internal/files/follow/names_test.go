package follow

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRotatedNames(t *testing.T) {
	for name, want := range map[string]string{
		"app.log.1":               ".1",
		"app.log.12.old":          ".12",
		"app.1.log":               ".1",
		"app.log-20240314":        "-20240314",
		"app.log20240314":         "20240314",
		"app.log-old-20240314":    "-old-20240314",
		"app.log-2024-W11":        "-2024-W11",
		"app.log.2024-03-14+0100": ".2024-03-14+0100",
		"app-2024-03-14.log":      "-2024-03-14",
		"app-14-03-2024.log":      "-14-03-2024",
		"app-202403.log":          "-202403",
		"app.log":                 "",
		"app.log.tmp":             "",
		"app.log2":                "",
		"app.log.1.gz.tmp":        "",
		"app-2.log":               "",
		"app.error.log.1":         "",
		"apple.log.1":             "",
	} {
		assert.Equal(t, want, markOf(name, "app.log"), name)
	}
	assert.True(t, isRotationOf("app-20240313.log", "app-20240314.log"))
	assert.True(t, isRotationOf("app.1.access.log", "app.access.log"))
	assert.False(t, isRotationOf("syslog-ng-20240314", "syslog"))
}
