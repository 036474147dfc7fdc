package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/sqldb"
)

// A journal in LATIN1 cannot store "€". There, such a character is stored as {U+20AC}, and read back as itself.
// The form is valid inside a JSON string, so it serves for documents as well as for names. A journal in UTF8 or
// SQL_ASCII stores every text as it is.

const escapePrefix = "{U+"

var escapedCharacter = regexp.MustCompile(`\{U\+[0-9A-F]{4,6}\}`)

// escape rewrites the characters that a database lacks, and any text that would be mistaken for such a rewriting.
func escape(charset sqldb.Charset, text string) string {
	if !strings.ContainsFunc(text, charset.Lacks) && !strings.Contains(text, escapePrefix) {
		return text
	}
	var escaped strings.Builder
	for i, character := range text {
		if charset.Lacks(character) || strings.HasPrefix(text[i:], escapePrefix) {
			fmt.Fprintf(&escaped, "%s%04X}", escapePrefix, character)
		} else {
			escaped.WriteRune(character)
		}
	}
	return escaped.String()
}

// unescape undoes escape.
func unescape(stored []byte) []byte {
	if !bytes.Contains(stored, []byte(escapePrefix)) {
		return stored
	}
	return escapedCharacter.ReplaceAllFunc(stored, func(match []byte) []byte {
		code, _ := strconv.ParseInt(string(match[len(escapePrefix):len(match)-1]), 16, 32) // the pattern has checked it
		return []byte(string(rune(code)))
	})
}

// plainJSON removes the \u sequences that Go writes and that jsonb may refuse: NUL always, the others outside UTF8.
// An escaped backslash comes first, so that the "u" after it is left alone.
var plainJSON = strings.NewReplacer(`\\`, `\\`, `\u0000`, "\uFFFD", `\ufffd`, "\uFFFD", `\u2028`, "\u2028", `\u2029`, "\u2029")

// document is a value as JSON text that the journal can store.
func document(value any) (string, error) {
	encoded, err := json.Marshal(value)
	if err != nil || !bytes.Contains(encoded, []byte(`\u`)) {
		return string(encoded), err
	}
	return plainJSON.Replace(string(encoded)), nil
}
