package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/runtime/bundle"
)

var pythonHeadings = row{"On BFCL", "Orrery", "Native CPython", "Ratio", "Limit"}

// The limits that the project set itself.
const (
	mostSlowdown     = 12
	mostEpisodeBytes = 256 << 10
	mostServerBytes  = 4 << 30
)

const pythonRounds = 9

func limit(text string, kept bool) string {
	if kept {
		return text
	}
	return text + ", missed"
}

// A native is bench/peers/bfcl_calls.py, which answers each question with a figure.
type native struct {
	ask    *json.Encoder
	answer *json.Decoder
}

// sampler returns the mean of one of its measures over all the sets.
func (n native) sampler(measure string, mixed bool) func() (float64, error) {
	return func() (x float64, err error) {
		if err = n.ask.Encode([]any{measure, mixed}); err == nil {
			err = n.answer.Decode(&x)
		}
		return x, err
	}
}

func (r *run) startNative(ctx context.Context, sets bfclSets) (n native, err error) {
	var plays [][]bfclPlay
	for _, s := range sets {
		plays = append(plays, s.plays)
	}
	text, err := jsontext.Line(plays)
	if err == nil {
		err = os.WriteFile(r.playsPath(), text, 0o644)
	}
	if err != nil {
		return n, err
	}
	cmd := command(ctx, r.python, "bench/peers/bfcl_calls.py", r.playsPath())
	cmd.Env = append(cmd.Env, "PYTHONPATH="+filepath.Join(r.bfcl, "site"))
	input, err := cmd.StdinPipe()
	if err != nil {
		return n, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return n, err
	}
	return native{json.NewEncoder(input), json.NewDecoder(output)}, cmd.Start()
}

// besideNative measures the calls and the live episodes of all the solutions, on one core.
func (r *run) besideNative(ctx context.Context) ([]row, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	sets, err := r.openSets(ctx)
	if err != nil {
		return nil, err
	}
	peer, err := r.startNative(ctx, sets)
	if err != nil {
		return nil, err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	x, err := medians(pythonRounds,
		func() (float64, error) { return sets.callSeconds(ctx, false) }, peer.sampler("direct", false),
		func() (float64, error) { return sets.callSeconds(ctx, true) }, peer.sampler("direct", true),
		peer.sampler("executor", false),
	)
	if err != nil {
		return nil, err
	}
	held, err := medians(1, func() (float64, error) { return sets.liveBytes(ctx) }, peer.sampler("bytes", false))
	if err != nil {
		return nil, err
	}
	beside := func(what string, u unit, ours, theirs float64, limit string) row {
		return row{what, u.spell(ours), u.spell(theirs), rounded(ours/theirs) + "×", limit}
	}
	slowdown := rounded(mostSlowdown) + "×"
	return []row{
		beside("a call", seconds, x[0], x[1], limit(slowdown, x[0] <= mostSlowdown*x[1])),
		beside("a call after one of another episode", seconds, x[2], x[3], limit(slowdown, x[2] <= mostSlowdown*x[3])),
		beside("a call, beside BFCL's own executor", seconds, x[0], x[4], ""),
		beside("a live episode", memory, held[0], held[1], limit(memory.spell(mostEpisodeBytes), held[0] < mostEpisodeBytes)),
	}, nil
}

// manyPythonBundles has a server hold live episodes, each with all its calls made, of a bundle for each of 200 tasks.
func (r *run) manyPythonBundles(ctx context.Context) ([]row, error) {
	const bundles, copies = 200, 50
	sets, err := r.openSets(ctx)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(r.dir, "many")
	for i := range bundles {
		s := sets[i%len(sets)]
		if err := s.writeOne(filepath.Join(dir, strconv.Itoa(i)+bundle.Extension), s.plays[i].Task, copies); err != nil {
			return nil, err
		}
	}
	// Each episode is of another bundle than the last.
	c, err := r.served(ctx, dir, bundles*copies, func(to *server, calls *socket, i int) error {
		play := sets[i%bundles%len(sets)].plays[i%bundles]
		reply, err := request(ctx, http.MethodPost, to.URL+"/v1/episodes", fmt.Appendf(nil, `{"bundle":"%d","task":"%d"}`, i%bundles, i/bundles))
		for j := 0; err == nil && j < len(play.Calls); j++ {
			err = calls.batch([]string{gjson.GetBytes(reply, "episode").Str}, &play.Calls[j])
		}
		return err
	}, "--max-memory", "4GiB")
	what := fmt.Sprintf("a server with %d live episodes over %d bundles", bundles*copies, bundles)
	return []row{{what, memory.spell(c.bytes), "", "", limit(memory.spell(mostServerBytes), c.bytes <= mostServerBytes)}}, err
}

// writeOne writes a bundle that imports only a task's classes. It has copies of the task under other ids, so that no start is shared.
func (s bfclSet) writeOne(path string, task taskset.Task, copies int) (err error) {
	const documents = "app/tools.json"
	part, used := s.bundle.Contents, map[string]json.RawMessage{}
	for _, class := range gjson.GetBytes(task.Patch, "involved_classes").Array() {
		used[class.Str] = []byte(gjson.GetBytes(part.Files[documents], class.Str).Raw)
	}
	part.Files = maps.Clone(part.Files)
	if part.Files[documents], err = jsontext.Line(used); err != nil {
		return err
	}
	tasks := slices.Repeat([]taskset.Task{task}, copies)
	for i := range tasks {
		tasks[i].ID = strconv.Itoa(i)
	}
	if part.Tasks, err = taskset.Encode(tasks); err != nil {
		return err
	}
	file, err := bundle.Encode(part)
	if err != nil {
		return err
	}
	return files.Write(path, file, false)
}
