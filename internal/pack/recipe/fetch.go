package recipe

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"time"

	"github.com/orrery/orrery/internal/files"
)

const (
	mostSourceBytes = 256 << 20
	// patience is how long a server may send nothing.
	patience = 3 * time.Minute
)

// verify checks a copy of the source.
func (s source) verify(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := s.copyChecked(io.Discard, file); err != nil {
		return files.Named(name, err)
	}
	return nil
}

func (s source) copyChecked(to io.Writer, from io.Reader) error {
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, hash), io.LimitReader(from, mostSourceBytes)); err != nil {
		return err
	}
	if got := fmt.Sprintf("%x", hash.Sum(nil)); got != s.sha256 {
		return fmt.Errorf("its SHA-256 is %s, and not the pinned %s", got, s.sha256)
	}
	return nil
}

// findIn returns the source's path in a folder that the user has filled.
func (s source) findIn(dir string) (string, error) {
	name := filepath.Join(dir, s.file)
	err := s.verify(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is missing: save %s there", name, s.urls[0])
	}
	return name, err
}

// fetch returns the source's path in dir, having downloaded it unless a sound copy was there.
func (s source) fetch(ctx context.Context, dir string) (string, error) {
	name := filepath.Join(dir, s.file)
	if s.verify(name) == nil {
		return name, nil
	}
	urls := s.urls
	if index := os.Getenv("PIP_INDEX_URL"); index != "" && s.project != "" {
		link, err := s.linkIn(ctx, index)
		if err != nil {
			return "", fmt.Errorf("looking for %s at PIP_INDEX_URL: %w", s.file, err)
		}
		urls = []string{link}
	}
	var failures []error
	for _, link := range urls {
		err := get(ctx, link, func(body io.Reader, _ *url.URL) error {
			return files.Replace(name, true, func(w io.Writer) error { return s.copyChecked(w, body) })
		})
		if err == nil || ctx.Err() != nil {
			return name, err
		}
		failures = append(failures, err)
	}
	return "", fmt.Errorf("downloading %s: %w", s.file, errors.Join(failures...))
}

var href = regexp.MustCompile(`href=["']([^"'#]+)`)

// linkIn finds the source in a package index's page for its project (PEP 503).
func (s source) linkIn(ctx context.Context, index string) (link string, err error) {
	page, err := url.JoinPath(index, s.project+"/")
	if err != nil {
		return "", errors.New("it is not a URL")
	}
	err = get(ctx, page, func(body io.Reader, base *url.URL) error {
		text, err := io.ReadAll(io.LimitReader(body, mostSourceBytes))
		if err != nil {
			return err
		}
		for _, match := range href.FindAllSubmatch(text, -1) {
			if u, err := base.Parse(html.UnescapeString(string(match[1]))); err == nil && path.Base(u.Path) == s.file {
				if u.User == nil && u.Scheme == base.Scheme && u.Host == base.Host {
					u.User = base.User
				}
				link = u.String()
				return nil
			}
		}
		return errors.New("it lists no such file")
	})
	return link, err
}

// get hands read a response's body, and its URL after redirects. Its errors name only
// the host, since the rest of a private index's URL may be secret.
func get(ctx context.Context, link string, read func(io.Reader, *url.URL) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(patience, func() { cancel(fmt.Errorf("it sent nothing for %v", patience)) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return errors.New("it is not a URL")
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err == nil {
		defer response.Body.Close()
		if err = errors.New(response.Status); response.StatusCode == http.StatusOK {
			err = read(io.TeeReader(response.Body, rewind{silence}), response.Request.URL)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", request.URL.Host, err)
	}
	return nil
}

// A rewind restarts a timer at each write.
type rewind struct{ *time.Timer }

func (r rewind) Write(data []byte) (int, error) {
	r.Reset(patience)
	return len(data), nil
}
