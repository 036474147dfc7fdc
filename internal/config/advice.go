package config

// Advice is a fix that an adapter offers in advance, for a fault that only its caller can see.
type Advice struct {
	// Key is the key of the adapter's block that the fix is about, or "" for the whole block.
	Key string
	Fix string
}

// In returns the part of the adapter's block that the advice is about.
func (a Advice) In(block Block) Block {
	if a.Key == "" {
		return block
	}
	return block.At(a.Key)
}
