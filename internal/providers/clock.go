package providers

import "time"

// Clock is a Session whose provider dates its replies.
type Clock interface {
	// Skew is how far the provider's clock is ahead of ours, to about a second. It is 0 before the first reply.
	Skew() time.Duration
}
