package queues

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Original is a row exactly as the database holds it.
type Original []Cell

// Cell is one column of an Original. A nil Value is NULL.
type Cell struct {
	Name   string
	Value  []byte
	Binary bool
}

// cellHeader describes a cell in the archive. Size is -1 for NULL.
type cellHeader struct {
	Name   string `json:"name"`
	Size   int    `json:"size"`
	Binary bool   `json:"binary,omitempty"`
}

// Get returns a column's value: nil for NULL, or when there is no such column.
func (o Original) Get(name string) []byte {
	for _, cell := range o {
		if cell.Name == name {
			return cell.Value
		}
	}
	return nil
}

// Equal reports whether both rows hold the same bytes.
func (o Original) Equal(other Original) bool {
	return slices.EqualFunc(o, other, func(a, b Cell) bool {
		sameNullness := (a.Value == nil) == (b.Value == nil)
		return a.Name == b.Name && sameNullness && bytes.Equal(a.Value, b.Value)
	})
}

// Encode gives the archive's format: a line of JSON that lists the columns, then their bytes end to end.
func (o Original) Encode() []byte {
	headers := make([]cellHeader, len(o))
	parts := make([][]byte, 2, len(o)+2)
	for i, cell := range o {
		headers[i] = cellHeader{Name: cell.Name, Size: len(cell.Value), Binary: cell.Binary}
		if cell.Value == nil {
			headers[i].Size = -1
		}
		parts = append(parts, cell.Value)
	}
	parts[0], _ = json.Marshal(headers) // strings, numbers and booleans always encode
	parts[1] = []byte("\n")
	return bytes.Join(parts, nil)
}

// DecodeOriginal reads what Encode wrote.
func DecodeOriginal(data []byte) (Original, error) {
	line, rest, found := bytes.Cut(data, []byte("\n"))
	if !found {
		return nil, errors.New("the archived message has no header")
	}
	var headers []cellHeader
	if err := json.Unmarshal(line, &headers); err != nil {
		return nil, fmt.Errorf("the archived message's header: %w", err)
	}
	original := make(Original, len(headers))
	for i, header := range headers {
		original[i] = Cell{Name: header.Name, Binary: header.Binary}
		if header.Size > len(rest) {
			return nil, errors.New("the archived message is cut short")
		}
		if header.Size >= 0 {
			original[i].Value = rest[:header.Size:header.Size]
			rest = rest[header.Size:]
		}
	}
	if len(rest) > 0 {
		return nil, errors.New("the archived message is longer than its header says")
	}
	return original, nil
}
