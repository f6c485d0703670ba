package main

import (
	"bufio"
	"cmp"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/braid/braid/internal/harness/catalogue"
)

var (
	//go:embed peers.py
	script string
	//go:embed peers_screamer.py
	screamerScript string
	//go:embed peers_csp.py
	cspScript string
)

// peers is a Python process that holds the data and runs jobs on request.
type peers struct {
	versions string
	data     *data
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Scanner
}

func startPeers(python string, d *data) (*peers, error) {
	path := d.path("peers.py") // csp reads the source of a node
	p := &peers{data: d, process: exec.Command(python, path, d.dir, strconv.Itoa(windowSize), strconv.Itoa(barWidth), strconv.Itoa(manyKeys))}
	p.process.Stderr = os.Stderr
	requests, errIn := p.process.StdinPipe()
	replies, errOut := p.process.StdoutPipe()
	err := errors.Join(errIn, errOut, d.saveArrays(), os.WriteFile(path, []byte(script+screamerScript+cspScript+"\nserve()\n"), 0o600))
	if err == nil {
		err = p.process.Start()
	}
	if err != nil {
		return nil, err
	}
	p.requests, p.replies = requests, bufio.NewScanner(replies)
	if !p.replies.Scan() {
		return nil, errors.Join(fmt.Errorf("%s needs polars, bottleneck and TA-Lib", python), p.close())
	}
	p.versions = p.replies.Text()
	return p, nil
}

func (p *peers) close() error { return errors.Join(p.requests.Close(), p.process.Wait()) }

// request is a line for peers.py.
type request struct {
	Run  string `json:"run,omitempty"`
	Save string `json:"save,omitempty"`
	N    int    `json:"n"`
	From int    `json:"from"`
}

// ask returns the seconds that a request took.
func (p *peers) ask(r request) (float64, error) {
	if err := json.NewEncoder(p.requests).Encode(r); err != nil {
		return 0, err
	}
	if !p.replies.Scan() {
		return 0, errors.New("the peers' process has ended")
	}
	seconds, err := strconv.ParseFloat(p.replies.Text(), 64)
	if err != nil {
		return 0, fmt.Errorf("%s%s: %s", r.Run, r.Save, p.replies.Text())
	}
	return seconds, nil
}

// side is one party to a job.
type side interface {
	run() (time.Duration, error)
	answer() ([]float64, error) // of the last run
}

type peerSide struct {
	*peers
	rival   catalogue.Rival
	n, from int
}

func (s peerSide) run() (time.Duration, error) {
	seconds, err := s.ask(request{Run: s.rival.Timed, N: s.n})
	return time.Duration(seconds * float64(time.Second)), err
}

func (s peerSide) answer() ([]float64, error) {
	if _, err := s.ask(request{Save: cmp.Or(s.rival.Adjust, "r"), N: s.n, From: s.from}); err != nil {
		return nil, err
	}
	raw, err := os.ReadFile(s.data.path("answer.bin"))
	if err != nil {
		return nil, err
	}
	answer := make([]float64, len(raw)/8)
	_, err = binary.Decode(raw, binary.LittleEndian, answer)
	return answer, err
}
