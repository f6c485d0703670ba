package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/pprof"
)

// profiler records braid's runs, and nothing between them.
type profiler struct {
	cpuPath, memPath string
	dir              string
	// A CPU profile cannot be paused, so each run has its own, and pprof merges them.
	pieces []string
}

// memRate is the bytes allocated for each sample.
const memRate = 64 << 10

func (p *profiler) during(f func() error) (err error) {
	if p.cpuPath != "" {
		file, failure := os.Create(filepath.Join(p.dir, fmt.Sprintf("cpu-%d.prof", len(p.pieces))))
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
		p.pieces = append(p.pieces, file.Name())
	}
	if p.memPath != "" {
		runtime.MemProfileRate = memRate
		defer func() { runtime.MemProfileRate = 0 }()
	}
	return f()
}

func (p *profiler) write() error { return errors.Join(p.writeMem(), p.writeCPU()) }

func (p *profiler) writeCPU() error {
	if len(p.pieces) == 0 {
		return nil
	}
	merge := exec.Command("go", append([]string{"tool", "pprof", "-proto", "-output", p.cpuPath}, p.pieces...)...)
	if out, err := merge.CombinedOutput(); err != nil {
		return fmt.Errorf("merging the CPU profiles: %w: %s", err, out)
	}
	return nil
}

func (p *profiler) writeMem() error {
	if p.memPath == "" {
		return nil
	}
	file, err := os.Create(p.memPath)
	if err != nil {
		return err
	}
	runtime.GC()                     // publishes the last samples
	runtime.MemProfileRate = memRate // by which they are scaled
	return errors.Join(pprof.Lookup("allocs").WriteTo(file, 0), file.Close())
}
