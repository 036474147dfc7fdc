package daemon

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/kit"
)

const maxEventIDBytes = 255

// normalise reads a verified request through its source's mapping. It fails only for want of a stable id.
func normalise(name string, source *config.Webhook, header http.Header, body []byte) (kit.Webhook, error) {
	w := kit.Webhook{
		Source: name, Body: body, BodyHash: hash(body), Fields: map[string]string{}, Flow: source.Flow,
		ContentType:    cmp.Or(storable(header.Get("Content-Type")), "application/json"),
		MappingVersion: cmp.Or(source.Version, mappingDigest(source)),
		Traceparent:    storable(header.Get(traceparentHeader)), Deliver: source.Deliver != nil,
	}
	var document []byte
	w.ContentHash = w.BodyHash
	if json.Valid(body) {
		document = body
		w.ContentHash = hash(without(body, source.Ignore))
	}
	for field, path := range source.Fields {
		if value := scalar(document, path); value != "" {
			w.Fields[field] = value
		}
	}
	w.CorrelationID = cmp.Or(w.Fields["correlation_id"], storable(header.Get(correlationHeader)))

	where := "header " + source.IDHeader
	w.EventID = storable(header.Get(source.IDHeader))
	if source.IDHeader == "" {
		where = "JSON field " + strings.Join(source.IDFields, " and ")
		w.EventID = idFrom(document, source.IDFields)
	}
	if w.EventID == "" || len(w.EventID) > maxEventIDBytes {
		return w, fmt.Errorf("no stable id of 1 to %d bytes in %s", maxEventIDBytes, where)
	}
	return w, nil
}

// idFrom joins the fields' values so that no two lists give the same id. Each must be present.
func idFrom(document []byte, paths []string) string {
	parts := make([]string, len(paths))
	for i, path := range paths {
		parts[i] = scalar(document, path)
		if parts[i] == "" {
			return ""
		}
		if len(paths) > 1 {
			parts[i] = url.QueryEscape(parts[i])
		}
	}
	return strings.Join(parts, ":")
}

// scalar is the value at a path as it was written, or "" for a missing, composite or unstorable one.
func scalar(document []byte, path string) string {
	switch value := gjson.GetBytes(document, path); value.Type {
	case gjson.String:
		return storable(value.Str)
	case gjson.Number, gjson.True, gjson.False:
		return storable(value.Raw)
	}
	return ""
}

func storable(text string) string {
	if !dossier.Storable(text) {
		return ""
	}
	return text
}

func without(document []byte, paths []string) []byte {
	for _, path := range paths {
		if shorter, err := sjson.DeleteBytes(document, path); err == nil {
			document = shorter
		}
	}
	return document
}

func mappingDigest(source *config.Webhook) string {
	// fmt prints a map in the order of its keys.
	return hash(fmt.Appendf(nil, "%q %q %q %q", source.IDHeader, source.IDFields, source.Fields, source.Ignore))[:12]
}

func hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
