package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"time"
)

// command makes a child that reports to no one and needs no token.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(os.Environ(), "ORRERY_TOKEN=", "DO_NOT_TRACK=1", "OTEL_SDK_DISABLED=true",
		"HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1", "GRADIO_ANALYTICS_ENABLED=False")
	cmd.Stderr = os.Stderr
	return cmd
}

// A server is a child that prints its loopback URL, and exits when its input closes.
type server struct {
	URL   string
	cmd   *exec.Cmd
	input io.Closer
}

func startServer(ctx context.Context, program []string) (s *server, err error) {
	s = &server{cmd: command(ctx, program[0], program[1:]...)}
	if s.input, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	if err := json.NewDecoder(output).Decode(s); err != nil {
		s.stop()
		return nil, fmt.Errorf("%s gave no URL: %w", s.cmd, err)
	}
	return s, nil
}

func serveCommand(orrery, bundles string) []string {
	return []string{orrery, "serve", bundles, "--listen", "127.0.0.1:0", "--exit-with-stdin", "--log-level", "warn"}
}

func (r *run) openEnvCommand() []string {
	return []string{r.python, "bench/peers/openenv_server.py", r.playsPath()}
}

// kill spares the wait while a server settles its open episodes.
func (s *server) kill() {
	_ = s.cmd.Process.Kill() // it may have ended
	s.stop()
}

func (s *server) stop() {
	s.input.Close()
	_ = s.cmd.Wait() // its figures have been taken
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakBytes returns the most memory that a running child has held. What wait
// reports would count this process's too, as the child began as a copy of it.
func peakBytes(cmd *exec.Cmd) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	found := highWater.FindSubmatch(status)
	if found == nil {
		return 0, fmt.Errorf("%s has ended", cmd)
	}
	kib, err := strconv.ParseFloat(string(found[1]), 64)
	return kib * 1024, err
}

// processorSeconds returns the time that this process has run, which other programs disturb less than the clock's.
func processorSeconds() float64 {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it fails only for a bad argument
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()).Seconds()
}
