package python_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/testpack"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/setter"
)

// guest describes a build of one module, with one task unless more are given.
func guest(t *testing.T, source string, tasks ...string) setter.BuildOptions {
	testpack.Need(t, pack.Python)
	return setter.BuildOptions{
		Python:  setter.Python{Files: python.Files{"guest.py": []byte(source)}, Entry: "guest"},
		TaskSet: []byte(cmp.Or(strings.Join(tasks, "\n"), `{"id":"only"}`)),
	}
}

func build(t *testing.T, o setter.BuildOptions) *bundle.Bundle {
	t.Helper()
	return testenv.Must(bundle.Decode(testenv.Must(setter.Build(t.Context(), o))(t)))(t)
}

func load(t *testing.T, o setter.BuildOptions) *episode.Environment {
	t.Helper()
	return testenv.Must(episode.Load(t.Context(), build(t, o), episode.Options{}))(t)
}

func start(t *testing.T, env *episode.Environment, task string) *episode.Episode {
	t.Helper()
	return testenv.Must(env.Start(t.Context(), episode.Setup{TaskID: task}))(t)
}

// call takes a tool's name and then its arguments.
func call(t *testing.T, ep *episode.Episode, line string) trace.Step {
	t.Helper()
	tool, arguments, _ := strings.Cut(line, " ")
	return testenv.Must(ep.Call(t.Context(), tool, []byte(arguments)))(t)
}

// play takes calls, each followed by the text that the agent must read.
func play(t *testing.T, ep *episode.Episode, script ...string) {
	t.Helper()
	for i := 0; i < len(script); i += 2 {
		if step := call(t, ep, script[i]); step.Text() != script[i+1] {
			t.Errorf("%s\n got %s\nwant %s\n%s%s", script[i], step.Text(), script[i+1], step.Fault, step.Traceback)
		}
	}
}

func toolNames(tools []episode.Tool) string {
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}
