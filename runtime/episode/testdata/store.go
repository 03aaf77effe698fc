//go:build ignore

// Store adds traces and snapshots to a new folder of bundles under testdata/stored:
//
//	go run ./runtime/episode/testdata/store.go FOLDER
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
)

// slips pin the words of the host's own errors, which traces hold.
var slips = [][2]string{{"no_such_tool", `{}`}, {"", `{"unknown":1}`}, {"", `[1`}}

func must[V any](v V, err error) V {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	ctx, dir := context.Background(), os.Args[1]
	var lines []byte
	for _, f := range must(bundle.List(dir)) {
		env := must(episode.Open(ctx, f.Path, episode.Options{}))
		views := []mechanisms.View{mechanisms.Hidden, mechanisms.Informed, mechanisms.Written}
		if env.Manifest().Family == "" {
			views = views[:1]
		}
		for _, view := range views {
			id := fmt.Sprint(f.Name, "-", view)
			ep := must(env.Start(ctx, episode.Setup{View: view}))
			tools := ep.Tools()
			for _, slip := range slips {
				if slip[0] == "" {
					slip[0] = tools[len(tools)-1].Name
				}
				must(ep.Call(ctx, slip[0], []byte(slip[1])))
			}
			var moves []mechanisms.Move
			if task := ep.Task(); task == nil {
				must(ep.Call(ctx, "ship", []byte(`{"item":"bolts","quantity":"3"}`)))
			} else if moves = must(task.Moves(mechanisms.Online, view, 0)); view == mechanisms.Hidden {
				must(0, ep.Follow(ctx, moves[:len(moves)/2]))
				moves = moves[len(moves)/2:]
			}
			if view == mechanisms.Hidden {
				must(0, files.Write(filepath.Join(dir, id+".snapshot"), must(ep.Snapshot()), false))
			}
			must(0, ep.Follow(ctx, moves))
			must(ep.Call(ctx, tools[0].Name, nil))
			t := must(ep.Trace(ctx))
			t.ID, t.Name, t.Policy = id, f.Name, "online"
			lines = append(lines, must(jsontext.Line(t))...)
		}
	}
	must(0, files.Write(filepath.Join(dir, "traces.jsonl"), lines, false))
}
