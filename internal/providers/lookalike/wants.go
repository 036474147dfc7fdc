package lookalike

// Wants reports whether Add might keep an object with this reference and label. It lets a reader of
// a million rows pass over the others without building them.
func (x *Index) Wants(reference, label string) bool {
	o := Object{Label: label}
	o.Reference = reference
	return isBlank(reference) || len(x.near.keysOf(o.text())) > 0
}

// IsReference reports whether a text can be a reference: "-" and "" are none.
func IsReference(text string) bool { return !isBlank(text) }
