package call

import (
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strings"

	"github.com/reprise/reprise/internal/config"
)

// fillBody escapes each value as the body's content type needs, so that no value can add a field.
func fillBody(settings *config.Call, values Values) ([]byte, error) {
	contentType := strings.ToLower(settings.ContentType)
	escape := unescaped
	switch {
	case settings.SendsJSON():
		escape = inJSON
	case strings.Contains(contentType, "x-www-form-urlencoded"):
		escape = func(value, _ string) string { return url.QueryEscape(value) }
	case strings.Contains(contentType, "xml"):
		escape = func(value, _ string) string { return html.EscapeString(value) }
	}
	body, err := values.expand(string(settings.Body), nil, escape)
	return []byte(body), err
}

var (
	jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	jsonEscape = regexp.MustCompile(`\\.`)
)

// inJSON writes a value as part of a string if its placeholder stands in one. Elsewhere it is a whole
// JSON value: a number if it reads as one, and otherwise a string.
func inJSON(value, before string) string {
	quoted, _ := json.Marshal(value) // a string cannot fail
	inString := strings.Count(jsonEscape.ReplaceAllString(before, ""), `"`)%2 == 1
	switch {
	case inString:
		return string(quoted[1 : len(quoted)-1])
	case jsonNumber.MatchString(value):
		return value
	}
	return string(quoted)
}
