package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Line writes one line of JSON.
func Line[T any](w io.Writer, value T) {
	encoder := json.NewEncoder(inertJSON{w})
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a closed pipe must not cut a wave short
}

// inertJSON escapes the controls that JSON allows as they are, since its lines reach terminals too. No value changes.
type inertJSON struct{ io.Writer }

func (w inertJSON) Write(line []byte) (int, error) {
	hidden := func(r rune) bool { return r > '~' && !unicode.IsGraphic(r) }
	if !bytes.ContainsFunc(line, hidden) {
		return w.Writer.Write(line)
	}
	var escaped []byte
	for _, r := range string(line) {
		if !hidden(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	_, err := w.Writer.Write(escaped)
	return len(line), err
}
