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

var pythonHeadings = row{"On BFCL", "Orrery", "Native CPython", "Ratio", "Its spread"}

const pythonRounds = 9

// startNative starts bench/peers/bfcl_calls.py, whose figures are means over all the sets.
func (r *run) startNative(ctx context.Context, sets bfclSets) (*measurer, error) {
	var plays [][]bfclPlay
	for _, s := range sets {
		plays = append(plays, s.plays)
	}
	text, err := jsontext.Line(plays)
	if err == nil {
		err = os.WriteFile(r.playsPath(), text, 0o644)
	}
	if err != nil {
		return nil, err
	}
	cmd := command(ctx, r.python, "bench/peers/bfcl_calls.py", r.playsPath())
	cmd.Env = append(cmd.Env, "PYTHONPATH="+filepath.Join(r.bfcl, "site"))
	return startMeasurer(cmd)
}

// besideNative measures the calls and the live episodes of all the solutions, on one core.
func (r *run) besideNative(ctx context.Context) ([]row, error) {
	sets, err := r.openSets(ctx)
	if err != nil {
		return nil, err
	}
	peer, err := r.startNative(ctx, sets)
	if err != nil {
		return nil, err
	}
	defer peer.stop()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	x, err := inTurn(pythonRounds,
		peer.sampler("executor"),
		func() (float64, error) { return sets.callSeconds(ctx, false) }, peer.sampler("direct"),
		func() (float64, error) { return sets.callSeconds(ctx, true) }, peer.sampler("direct mixed"),
	)
	if err != nil {
		return nil, err
	}
	held, err := inTurn(1, func() (float64, error) { return sets.liveBytes(ctx) }, peer.sampler("bytes"))
	if err != nil {
		return nil, err
	}
	beside := func(what string, u unit, ours, theirs samples) row {
		return row{what, u.median(ours), u.median(theirs), times.median(ours.over(theirs)), times.spread(ours.over(theirs))}
	}
	return []row{
		beside("a call", seconds, x[1], x[2]),
		beside("a call after one of another episode", seconds, x[3], x[4]),
		beside("a call, beside BFCL's own executor", seconds, x[1], x[0]),
		beside("a live episode", memory, held[0], held[1]),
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
	return []row{{what, memory.spell(c.bytes), "", "", memory.spread(samples{c.bytes})}}, err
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
