package serve

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
)

const asServer = "as-server"

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == asServer {
		runAsServer(Options{Bundles: os.Args[2], Traces: os.Args[3]})
		return
	}
	m.Run()
}

// runAsServer prints its URL, and then its bytes in use for each line of input.
func runAsServer(o Options) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			// The second collection clears the pools.
			runtime.GC()
			runtime.GC()
			var m runtime.MemStats
			runtime.ReadMemStats(&m)
			fmt.Println(m.HeapInuse + m.StackInuse)
		}
	}()
	o.Listen, o.Sandbox.Limits.Fuel = "127.0.0.1:0", littleFuel
	o.Ready = func(url string, _ int) { fmt.Println(url) }
	if err := Serve(ctx, o); err != nil {
		log.Fatal(err)
	}
}

// newProcess runs a server in a process of its own, which has its own memory and its
// own limit on sockets. If it meets a data race, stopping it gives an error.
func newProcess(t testing.TB) (f *fixture, inUse func() int) {
	o := Options{Bundles: bundles(t), Traces: filepath.Join(t.TempDir(), "traces.jsonl")}
	cmd := exec.Command(testenv.Must(os.Executable())(t), asServer, o.Bundles, o.Traces)
	cmd.Stderr = os.Stderr
	in, out := testenv.Must(cmd.StdinPipe())(t), bufio.NewReader(testenv.Must(cmd.StdoutPipe())(t))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	f = &fixture{t: t, options: o, stop: sync.OnceValue(func() error {
		in.Close()
		return cmd.Wait()
	})}
	t.Cleanup(func() { _ = f.stop() })
	testenv.Must(fmt.Fscanln(out, &f.url))(t)
	return f, func() (bytes int) {
		fmt.Fprintln(in)
		testenv.Must(fmt.Fscanln(out, &bytes))(t)
		return bytes
	}
}
