package sqlqueue

import (
	"bytes"
	"slices"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// cells appends a result's values to original, without copying their bytes.
func cells(original queues.Original, columns []sqldb.Column, values [][]byte) queues.Original {
	for i, column := range columns {
		original = append(original, queues.Cell{Name: column.Name, Value: values[i], Binary: column.Kind == sqldb.KindBytes})
	}
	return original
}

func clone(original queues.Original) queues.Original {
	original = slices.Clone(original)
	for i := range original {
		original[i].Value = bytes.Clone(original[i].Value)
	}
	return original
}

func cell(original queues.Original, name string) queues.Cell {
	if at := slices.IndexFunc(original, func(c queues.Cell) bool { return c.Name == name }); at >= 0 {
		return original[at]
	}
	return queues.Cell{}
}

// Arg is one column of a row, as an argument.
func Arg(original queues.Original, name string) sqldb.Arg {
	c := cell(original, name)
	return sqldb.Raw(c.Value, c.Binary)
}

// Pick keeps the named columns of a row.
func Pick(original queues.Original, names ...string) queues.Original {
	return slices.DeleteFunc(slices.Clone(original), func(c queues.Cell) bool { return !slices.Contains(names, c.Name) })
}

// Same reports whether two rows hold the same bytes in the named columns.
func Same(a, b queues.Original, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !bytes.Equal(a.Get(name), b.Get(name)) })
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
