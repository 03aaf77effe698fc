package main

import (
	"fmt"
	"io"
	"os/exec"
)

// A measurer is a child that answers each line with a figure, and exits when its input closes.
// It waits between questions, so several can take turns.
type measurer struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	output io.Reader
}

func startMeasurer(cmd *exec.Cmd) (m *measurer, err error) {
	m = &measurer{cmd: cmd}
	if m.input, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if m.output, err = cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	return m, cmd.Start()
}

func (m *measurer) sampler(question string) sampler {
	return func() (x float64, err error) {
		if _, err = fmt.Fprintln(m.input, question); err == nil {
			_, err = fmt.Fscanln(m.output, &x)
		}
		if err != nil {
			return 0, fmt.Errorf("%s gave no figure for %q: %w", m.cmd, question, err)
		}
		return x, nil
	}
}

func (m *measurer) stop() {
	m.input.Close()
	_ = m.cmd.Wait() // its figures have been taken
}
