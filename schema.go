// Package reprise holds the files at the root of the repository that the command embeds.
package reprise

import _ "embed"

// Schema is the JSON Schema of reprise.yaml.
//
//go:embed reprise.schema.json
var Schema []byte
