package statement

import "fmt"

// A doubt is a spelling that has two readings, such as 03/04/2026 or 1,234. Other cells of the same
// file can settle it. The zero doubt is none.
type doubt uint8

const (
	// Reading 0 is day first, and reading 1 month first.
	slashedDate doubt = iota + 1
	dashedDate
	dottedDate
	// Reading 0 takes the point as the decimal mark, and reading 1 the comma.
	decimalMark
	doubts
)

// A clue is what one cell says about a doubt: it has that doubt, or it shows one of the readings.
type clue struct {
	doubt, settles doubt
	reading        uint8
}

// clues gathers those of one file.
type clues [doubts]struct {
	shown [2]bool
	// line and text are those of the first cell in doubt.
	line int
	text string
}

func (c *clues) note(k clue, line int, text string) {
	c[k.settles].shown[k.reading] = true
	if c[k.doubt].line == 0 {
		c[k.doubt].line = line
		c[k.doubt].text = text
	}
}

// settle chooses the reading of each doubt, or names the first cell that stays ambiguous.
func (c *clues) settle() (readings [doubts]uint8, err error) {
	for d := slashedDate; d < doubts; d++ {
		shown := c[d].shown
		if d == dottedDate && !shown[1] {
			shown[0] = true // nobody writes the month first with dots, unless the file proves it
		}
		if shown[1] {
			readings[d] = 1
		}
		if c[d].line == 0 || shown[0] != shown[1] {
			continue
		}
		if d == decimalMark {
			return readings, fmt.Errorf(`line %d: amount %q is ambiguous; set decimal: "." or decimal: ","`, c[d].line,
				c[d].text)
		}
		return readings, fmt.Errorf(`line %d: date %q is ambiguous; set "date_order: dmy" or "date_order: mdy"`, c[d].line,
			c[d].text)
	}
	return readings, nil
}
