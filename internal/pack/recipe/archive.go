package recipe

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// A visitor is given each regular file of an archive.
type visitor func(name string, content io.Reader) error

// walk visits an archive of any kind that a source has. The tar inside a conda package counts as its content.
func walk(archive string, visit visitor) error {
	switch path.Ext(archive) {
	case ".whl":
		return walkZip(archive, visit)
	case ".conda":
		return walkZip(archive, func(name string, content io.Reader) error {
			if !strings.HasPrefix(name, "pkg-") {
				return nil
			}
			plain, err := zstd.NewReader(content)
			if err != nil {
				return err
			}
			defer plain.Close()
			return walkTar(plain, visit)
		})
	}
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	var plain io.Reader
	if path.Ext(archive) == ".xz" {
		plain, err = xz.NewReader(bufio.NewReader(file))
	} else {
		plain, err = gzip.NewReader(file)
	}
	if err != nil {
		return err
	}
	return walkTar(plain, visit)
}

func walkZip(archive string, visit visitor) error {
	r, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer r.Close()
	for _, f := range r.File {
		if f.FileInfo().IsDir() {
			continue
		}
		content, err := f.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(visit(f.Name, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func walkTar(plain io.Reader, visit visitor) error {
	for r := tar.NewReader(plain); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			err = visit(header.Name, r)
		}
		if err != nil {
			return err
		}
	}
}

// into returns a visitor that writes files under dir, without the first folder of
// their names. It passes over those that skip matches.
func into(dir string, skip func(name string) bool) visitor {
	return func(name string, content io.Reader) error {
		_, name, _ = strings.Cut(name, "/")
		if skip != nil && skip(name) {
			return nil
		}
		if !filepath.IsLocal(name) {
			return fmt.Errorf("%q is outside its archive", name)
		}
		return create(filepath.Join(dir, name), content)
	}
}

func create(name string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// under reports whether a name is one of the paths, or lies below one.
func under(name string, paths ...string) bool {
	for _, p := range paths {
		if rest, ok := strings.CutPrefix(name, p); ok && (rest == "" || rest[0] == '/') {
			return true
		}
	}
	return false
}
