// Package files reads users' files within a limit, and writes files whole or not at all.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file's bytes, or refuses one of more than limit. Errors name the file.
func Read(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, Named(path, err)
	}
	defer f.Close()
	tooLarge := fmt.Errorf("%s: larger than the limit of %d KiB", path, limit>>10)
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if err != nil {
		return nil, Named(path, err)
	}
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, nil
}

// ReadText is Read for text.
func ReadText(path string, limit int64) (string, error) {
	data, err := Read(path, limit)
	if err != nil {
		return "", err
	}
	text, _, err := transform.Bytes(textDecoder(), data)
	if err != nil {
		return "", Named(path, err)
	}
	return string(text), nil
}

// Text reads r as UTF-8, or as the UTF-16 that its byte-order mark announces.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, textDecoder()) }

func textDecoder() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }

// Named puts a file's name before an error, once.
func Named(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
