package sqlqueue

import (
	"bytes"
	"slices"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// appendCells appends a result's values to original, without copying their bytes.
func appendCells(original queues.Original, columns []sqldb.Column, values [][]byte) queues.Original {
	for i, column := range columns {
		binary := column.Kind == sqldb.KindBytes
		original = append(original, queues.Cell{Name: column.Name, Value: values[i], Binary: binary})
	}
	return original
}

// clone copies a row with its bytes, so that it outlives the visit that gave it.
func clone(original queues.Original) queues.Original {
	original = slices.Clone(original)
	for i := range original {
		original[i].Value = bytes.Clone(original[i].Value)
	}
	return original
}

// cellNamed gives the zero Cell when the row has no such column.
func cellNamed(original queues.Original, name string) queues.Cell {
	for _, cell := range original {
		if cell.Name == name {
			return cell
		}
	}
	return queues.Cell{}
}

// Arg is one column of a row, as an argument.
func Arg(original queues.Original, name string) sqldb.Arg {
	cell := cellNamed(original, name)
	return sqldb.Raw(cell.Value, cell.Binary)
}

// Pick keeps the named columns of a row.
func Pick(original queues.Original, names ...string) queues.Original {
	unwanted := func(cell queues.Cell) bool { return !slices.Contains(names, cell.Name) }
	return slices.DeleteFunc(slices.Clone(original), unwanted)
}

// Same reports whether two rows hold the same bytes in the named columns.
func Same(a, b queues.Original, names ...string) bool {
	for _, name := range names {
		if !bytes.Equal(a.Get(name), b.Get(name)) {
			return false
		}
	}
	return true
}

// With returns a row in which one column has another value.
func With(original queues.Original, name string, value []byte) queues.Original {
	original = slices.Clone(original)
	for i := range original {
		if original[i].Name == name {
			original[i].Value = value
		}
	}
	return original
}
