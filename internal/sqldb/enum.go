package sqldb

import (
	"context"
	"regexp"
	"strings"
)

var stringLiteral = regexp.MustCompile(`'((?:[^']|'')*)'`)

// EnumValues lists the values of a MySQL ENUM column in their order, or none for another type.
func EnumValues(ctx context.Context, q Querier, table, column string) ([]string, error) {
	args := tableArgs(table)
	args["column"] = Text(column)
	spelled, err := Value(ctx, q, "SELECT column_type FROM information_schema.columns WHERE "+inMySQLTable+
		" AND column_name = @column AND data_type = 'enum'", args)
	return Literals(spelled), err
}

// Literals lists the strings in a definition that the server printed.
func Literals(definition string) []string {
	var values []string
	for _, match := range stringLiteral.FindAllStringSubmatch(definition, -1) {
		values = append(values, strings.ReplaceAll(match[1], "''", "'"))
	}
	return values
}
