package monitor_test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// program finds one of some programs on the PATH. Without any it skips the test, unless
// BRAID_MONITOR_TOOLS says that they must be there.
func program(t *testing.T, names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require.Empty(t, os.Getenv("BRAID_MONITOR_TOOLS"), "%s is not on the PATH", names[0])
	t.Skipf("%s is not on the PATH", names[0])
	return ""
}

// browser is a tab of a headless Chromium. It speaks the DevTools protocol over two pipes, which
// takes less code than a module for it would add to every importer's go.sum.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *os.File
	reader   *bufio.Reader
	session  string
	lastID   int

	complaints []string // uncaught exceptions, and what the page's policy has refused
	requests   []string
}

type object = map[string]any

const browserPatience = time.Minute

func newBrowser(t *testing.T) *browser {
	if runtime.GOOS == "windows" {
		t.Skip("a program cannot be given more pipes on Windows")
	}
	path := program(t, "chromium", "chromium-browser", "google-chrome")
	profile, err := os.MkdirTemp("", "braid-browser") //nolint:usetesting // its helpers may write here after it has ended, which fails a TempDir
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(profile) })
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--user-data-dir=" + profile,
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	theirCommands, commands, err := os.Pipe()
	require.NoError(t, err)
	replies, theirReplies, err := os.Pipe()
	require.NoError(t, err)
	cmd := exec.Command(path, append(args, "about:blank")...)
	cmd.ExtraFiles = []*os.File{theirCommands, theirReplies}
	require.NoError(t, cmd.Start())
	_, _ = theirCommands.Close(), theirReplies.Close()
	t.Cleanup(func() {
		_, _ = commands.Close(), replies.Close() // that ends it
		defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
	})

	b := &browser{t: t, commands: commands, replies: replies, reader: bufio.NewReader(replies)}
	target := b.call("Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = b.call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"].(string)
	for _, domain := range []string{"Runtime", "Log", "Network"} {
		b.call(domain+".enable", object{})
	}
	return b
}

// call sends a command and returns its result. It takes note of the events that come first.
func (b *browser) call(method string, params object) object {
	b.t.Helper()
	b.lastID++
	command := object{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	text, err := json.Marshal(command)
	require.NoError(b.t, err)
	_, err = b.commands.Write(append(text, 0))
	require.NoError(b.t, err)
	require.NoError(b.t, b.replies.SetReadDeadline(time.Now().Add(browserPatience)))
	for {
		text, err := b.reader.ReadBytes(0)
		require.NoError(b.t, err, method)
		var m struct {
			ID            int
			Method        string
			Result, Error object
			Params        struct {
				Entry   struct{ Source string }
				Request struct{ URL string }
			}
		}
		require.NoError(b.t, json.Unmarshal(text[:len(text)-1], &m))
		switch {
		case m.ID == b.lastID:
			require.Nil(b.t, m.Error, method)
			return m.Result
		case m.Method == "Runtime.exceptionThrown", m.Method == "Log.entryAdded" && m.Params.Entry.Source != "network":
			b.complaints = append(b.complaints, string(text))
		case m.Method == "Network.requestWillBeSent":
			b.requests = append(b.requests, m.Params.Request.URL)
		}
	}
}

func (b *browser) open(url string) { b.call("Page.navigate", object{"url": url}) }

func (b *browser) resize(width, height int) {
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

func (b *browser) prefer(scheme string) {
	b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}})
}

// eval returns the value of an expression, or nil if it throws.
func (b *browser) eval(expression string) any {
	return b.call("Runtime.evaluate", object{"expression": expression, "returnByValue": true})["result"].(object)["value"]
}

// await waits until an expression is true.
func (b *browser) await(expression string) {
	b.t.Helper()
	for began := time.Now(); b.eval(expression) != true; time.Sleep(50 * time.Millisecond) {
		if time.Since(began) > browserPatience {
			b.t.Fatalf("never true: %s\nThe page says:\n%v\n%v", expression, b.eval("document.body.innerText"), b.complaints)
		}
	}
}

// awaitText waits until an element can be seen, and has some text in it.
func (b *browser) awaitText(selector, text string) {
	b.t.Helper()
	quoted, err := json.Marshal([]string{selector, text})
	require.NoError(b.t, err)
	b.await("(([selector, text]) => [...document.querySelectorAll(selector)].some((e) => e.checkVisibility() && e.textContent.includes(text)))(" + string(quoted) + ")")
}
