package recipe

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/testenv"
)

const genuine = "the genuine file"

// registry serves a source at /good, another file at /bad, and a private index. It counts requests.
func registry(t *testing.T) (url string, requests *atomic.Int32) {
	t.Setenv("PIP_INDEX_URL", "")
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if _, password, _ := r.BasicAuth(); strings.HasPrefix(r.URL.Path, "/private/") && password != "sesame" {
			http.Error(w, "", http.StatusUnauthorized)
			return
		}
		switch r.URL.Path {
		case "/good", "/private/files/thing-1.whl":
			fmt.Fprint(w, genuine)
		case "/bad":
			fmt.Fprint(w, "another file")
		case "/private/simple/thing/":
			fmt.Fprint(w, `<a href="../../files/thing-11.whl">x</a> <a href="../../files/thing-1.whl#sha256=0">x</a>`)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func thing(urls ...string) source {
	return source{"thing-1.whl", fmt.Sprintf("%x", sha256.Sum256([]byte(genuine))), urls, "thing"}
}

func wantFiles(t *testing.T, dir, want string) {
	t.Helper()
	var names []string
	for _, e := range testenv.Must(os.ReadDir(dir))(t) {
		names = append(names, e.Name())
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("the folder has %q, want %q", got, want)
	}
}

func TestADownloadIsCheckedAndKept(t *testing.T) {
	url, requests := registry(t)
	dir := t.TempDir()
	_, err := thing(url+"/bad", url+"/gone").fetch(t.Context(), dir)
	testenv.WantError(t, err, "thing-1.whl", "not the pinned", "404")
	wantFiles(t, dir, "")

	s := thing(url+"/bad", url+"/good")
	path := testenv.Must(s.fetch(t.Context(), dir))(t)
	before := requests.Load()
	testenv.Must(s.fetch(t.Context(), dir))(t)
	if requests.Load() != before {
		t.Error("a sound copy was downloaded again")
	}
	testenv.Write(t, path, "damaged")
	if got := testenv.Must(os.ReadFile(testenv.Must(s.fetch(t.Context(), dir))(t)))(t); string(got) != genuine {
		t.Errorf("a damaged copy became %q", got)
	}
}

func TestPipsIndexReplacesPyPI(t *testing.T) {
	url, _ := registry(t)
	s := thing(url + "/bad")
	t.Setenv("PIP_INDEX_URL", strings.Replace(url, "//", "//me:secret@", 1)+"/private/simple")
	_, err := s.fetch(t.Context(), t.TempDir())
	if testenv.WantError(t, err, "PIP_INDEX_URL", "401"); strings.Contains(err.Error(), "secret") {
		t.Errorf("the error shows the password: %v", err)
	}
	t.Setenv("PIP_INDEX_URL", strings.Replace(url, "//", "//me:sesame@", 1)+"/private/simple/")
	testenv.Must(s.fetch(t.Context(), t.TempDir()))(t)
}

func quiet(string, int) func() { return func() {} }

func TestAFolderOfSourcesIsChecked(t *testing.T) {
	t.Setenv("ORRERY_CACHE", t.TempDir())
	o := Options{Sources: t.TempDir(), Progress: quiet}
	_, _, err := Install(t.Context(), pack.Python, o)
	testenv.WantError(t, err, cpythonSource.file+" is missing", cpythonSource.urls[0], zonesSource.urls[0])
	testenv.Write(t, filepath.Join(o.Sources, cpythonSource.file), "another file")
	_, _, err = Install(t.Context(), pack.Python, o)
	testenv.WantError(t, err, cpythonSource.file, "not the pinned "+cpythonSource.sha256)
}

func TestAFailedOrInterruptedBuildLeavesOnlyItsLog(t *testing.T) {
	dir, sources := t.TempDir(), t.TempDir()
	t.Setenv("ORRERY_CACHE", dir)
	testenv.Write(t, filepath.Join(sources, thing().file), genuine) // which is no archive
	for _, s := range []*source{&cpythonSource, &sqliteSource, &zlibSource, &zonesSource} {
		defer func(pinned source) { *s = pinned }(*s)
		*s = thing()
	}
	defer func(pinned map[string]source) { zigSources = pinned }(zigSources)
	zigSources = map[string]source{platform: thing()}

	testenv.Write(t, filepath.Join(dir, "build/left-by-a-killed-install"), "")
	_, _, err := Install(t.Context(), pack.Python, Options{Sources: sources, Progress: quiet})
	testenv.WantError(t, err, "unpacking thing-1.whl", filepath.Join(dir, "build.log"))
	wantFiles(t, dir, "build.lock build.log")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, _, err = Install(ctx, pack.Python, Options{Sources: sources, Progress: func(stage string, _ int) func() {
		if stage == "unpacking" {
			testenv.Write(t, filepath.Join(dir, "build/half-done"), "")
			interrupt()
		}
		return func() {}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted build gave %v", err)
	}
	wantFiles(t, dir, "build.lock build.log")
}

func TestASecondInstallWaitsAndCanBeInterrupted(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("ORRERY_CACHE", dir)
	first := testenv.Must(takeTurn(t.Context(), dir, quiet))(t)
	defer first.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var stages []string
	_, _, err := Install(ctx, pack.Python, Options{Sources: t.TempDir(), Progress: func(stage string, _ int) func() {
		stages = append(stages, stage)
		interrupt()
		return func() {}
	}})
	if !errors.Is(err, context.Canceled) || strings.Join(stages, ", ") != "waiting for another install" {
		t.Errorf("got %v after %q", err, stages)
	}
}

func TestAMissingRustIsNamed(t *testing.T) {
	t.Setenv("ORRERY_CACHE", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	_, _, err := Install(t.Context(), pack.PythonFull, Options{Sources: t.TempDir(), Progress: quiet})
	testenv.WantError(t, err, "rustup toolchain install "+rustVersion)
}
