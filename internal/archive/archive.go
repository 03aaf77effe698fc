// Package archive writes zips whose bytes depend only on their contents, and reads untrusted ones.
package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	// Go's own compressor may change its output between releases; this one is pinned in go.mod.
	"github.com/klauspost/compress/flate"
)

// date is 1 January 1980, the first day that a zip can name.
const date = 1<<5 | 1

// An Entry is one file of a zip.
type Entry struct {
	Name string
	Data []byte
	// Stored is set for data that is compressed already.
	Stored bool
}

// Write returns a zip of the entries, in their order.
func Write(entries []Entry) ([]byte, error) {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	compressor, err := flate.NewWriter(nil, flate.DefaultCompression)
	if err != nil {
		return nil, err
	}
	w.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) {
		compressor.Reset(to)
		return compressor, nil
	})
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.Name, Method: zip.Deflate, ModifiedDate: date}
		if e.Stored {
			header.Method = zip.Store
		}
		f, err := w.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := f.Write(e.Data); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return file.Bytes(), err
}

// Pack is [Write] for files in order of name.
func Pack(files map[string][]byte) ([]byte, error) {
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entries = append(entries, Entry{Name: name, Data: files[name]})
	}
	return Write(entries)
}

// ErrNotZip is the error for bytes with no zip directory.
var ErrNotZip = errors.New("it is not a zip file, or is cut short")

// Index returns a zip's entries by name.
func Index(file []byte, mostEntries int) (map[string]*zip.File, error) {
	r, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, ErrNotZip
	}
	if len(r.File) > mostEntries {
		return nil, fmt.Errorf("it holds %d files, and the limit is %d", len(r.File), mostEntries)
	}
	named := map[string]*zip.File{}
	for _, f := range r.File {
		// Zip readers disagree on which copy counts, so one could be shown and another run.
		if named[f.Name] != nil {
			return nil, fmt.Errorf("it holds %.80q twice", f.Name)
		}
		named[f.Name] = f
	}
	return named, nil
}

// Read unpacks an entry of at most limit bytes.
func Read(f *zip.File, limit uint64) ([]byte, error) {
	// archive/zip fails an entry that runs past the size it declares.
	if f.UncompressedSize64 > limit {
		return nil, fmt.Errorf("%s unpacks past the limit of %d KiB", f.Name, limit>>10)
	}
	var data bytes.Buffer
	r, err := f.Open()
	if err == nil {
		defer r.Close()
		data.Grow(int(f.UncompressedSize64) + bytes.MinRead)
		_, err = data.ReadFrom(r)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", f.Name, err)
	}
	return data.Bytes(), nil
}

// Unpack returns the files of a zip, which together hold at most limit bytes. Their
// names are clean and relative.
func Unpack(file []byte, mostEntries int, limit uint64) (map[string][]byte, error) {
	index, err := Index(file, mostEntries)
	if err != nil {
		return nil, err
	}
	files, room := map[string][]byte{}, limit
	for _, name := range slices.Sorted(maps.Keys(index)) {
		f := index[name]
		switch {
		case f.Mode().IsDir():
			continue
		case !fs.ValidPath(name):
			return nil, fmt.Errorf("it holds a file with the path %.80q", name)
		case f.UncompressedSize64 > room:
			return nil, fmt.Errorf("it unpacks past the limit of %d MiB", limit>>20)
		}
		if files[name], err = Read(f, room); err != nil {
			return nil, err
		}
		room -= f.UncompressedSize64
	}
	return files, nil
}
