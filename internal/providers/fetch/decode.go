package fetch

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Decode reads a JSON reply into target. Its error does not quote the reply.
func Decode[T any](body []byte, target *T) error {
	err := json.Unmarshal(body, target)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the provider's reply was not understood: field %q is not of the expected type", mismatch.Field)
	}
	if err != nil {
		return errors.New("the provider's reply is not JSON; check the URL, and any proxy on the way")
	}
	return nil
}
