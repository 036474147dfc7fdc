package amqpqueue

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// AMQP's values have types, and its strings need not be UTF-8, so plain JSON would not give a message back as it was.
// A table is stored as a tree of fields instead. The archive holds this format, so it must stay readable.

// field is one value. Numbers are in Bytes, big-endian. A table's Members are in the order of their names.
type field struct {
	Name    []byte  `json:"name,omitempty"`
	Type    string  `json:"type"`
	Bytes   []byte  `json:"bytes,omitempty"`
	Members []field `json:"members,omitempty"`
}

var errDamaged = errors.New("the message's stored properties are damaged")

func encodeTable(table amqp.Table) []byte {
	encoded, _ := json.Marshal(fieldOf(table)) // bytes and strings always encode
	return encoded
}

func decodeTable(encoded []byte) (amqp.Table, error) {
	var root field
	if json.Unmarshal(encoded, &root) != nil {
		return nil, errDamaged
	}
	value, err := root.value()
	table, isTable := value.(amqp.Table)
	if err != nil || !isTable {
		return nil, errDamaged
	}
	return table, nil
}

// fieldOf takes any value that the client library reads from the broker.
func fieldOf(value any) field {
	switch value := value.(type) {
	case nil:
		return field{Type: "void"}
	case string:
		return field{Type: "string", Bytes: []byte(value)}
	case []byte:
		return field{Type: "bytes", Bytes: value}
	case time.Time:
		return field{Type: "timestamp", Bytes: fieldOf(value.Unix()).Bytes}
	case amqp.Decimal:
		return field{Type: "decimal", Bytes: append([]byte{value.Scale}, fieldOf(value.Value).Bytes...)}
	case []any:
		array := field{Type: "array"}
		for _, item := range value {
			array.Members = append(array.Members, fieldOf(item))
		}
		return array
	case amqp.Table:
		table := field{Type: "table"}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			member := fieldOf(value[name])
			member.Name = []byte(name)
			table.Members = append(table.Members, member)
		}
		return table
	}
	number, _ := binary.Append(nil, binary.BigEndian, value) // what is left has a fixed size
	return field{Type: fmt.Sprintf("%T", value), Bytes: number}
}

// fixedSize reads the types that are a number of bytes.
var fixedSize = map[string]func([]byte) (any, error){
	"bool":    readFixed[bool],
	"int8":    readFixed[int8],
	"uint8":   readFixed[uint8],
	"int16":   readFixed[int16],
	"uint16":  readFixed[uint16],
	"int32":   readFixed[int32],
	"uint32":  readFixed[uint32],
	"int64":   readFixed[int64],
	"float32": readFixed[float32],
	"float64": readFixed[float64],
	"decimal": readFixed[amqp.Decimal],
}

func readFixed[T any](data []byte) (any, error) {
	var value T
	_, err := binary.Decode(data, binary.BigEndian, &value)
	return value, err
}

func (f field) value() (any, error) {
	switch f.Type {
	case "void":
		return nil, nil
	case "string":
		return string(f.Bytes), nil
	case "bytes":
		return append([]byte{}, f.Bytes...), nil
	case "timestamp":
		var seconds int64
		_, err := binary.Decode(f.Bytes, binary.BigEndian, &seconds)
		return time.Unix(seconds, 0), err
	case "array":
		return f.memberValues()
	case "table":
		values, err := f.memberValues()
		table := amqp.Table{}
		for i, value := range values {
			table[string(f.Members[i].Name)] = value
		}
		return table, err
	}
	if read := fixedSize[f.Type]; read != nil {
		return read(f.Bytes)
	}
	return nil, errDamaged
}

func (f field) memberValues() ([]any, error) {
	values := []any{}
	for _, member := range f.Members {
		value, err := member.value()
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}
