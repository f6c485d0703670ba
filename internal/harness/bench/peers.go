package main

import (
	"bufio"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"
)

//go:embed peers.py
var script string

// peers is a Python process that holds the data and runs jobs on request.
type peers struct {
	versions string
	data     *data
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Scanner
}

func startPeers(python string, d *data) (*peers, error) {
	p := &peers{data: d, process: exec.Command(python, "-c", script, d.dir, strconv.Itoa(windowSize), strconv.Itoa(barWidth))}
	p.process.Stderr = os.Stderr
	requests, errIn := p.process.StdinPipe()
	replies, errOut := p.process.StdoutPipe()
	err := errors.Join(errIn, errOut, d.saveArrays())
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

func (p *peers) ask(command, job string) (string, error) {
	if _, err := fmt.Fprintln(p.requests, command, job); err != nil {
		return "", err
	}
	if !p.replies.Scan() {
		return "", errors.New("the peers' process has ended")
	}
	return p.replies.Text(), nil
}

// side is one party to a job.
type side interface {
	run() (time.Duration, error)
	answer() ([]float64, error) // of the last run
}

type peerSide struct {
	*peers
	job string
}

func (s peerSide) run() (time.Duration, error) {
	seconds, err := s.ask("run", s.job)
	if err != nil {
		return 0, err
	}
	x, err := strconv.ParseFloat(seconds, 64)
	return time.Duration(x * float64(time.Second)), err
}

func (s peerSide) answer() ([]float64, error) {
	if _, err := s.ask("save", s.job); err != nil {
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
