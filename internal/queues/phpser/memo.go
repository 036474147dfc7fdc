package phpser

import "bytes"

// An outage repeats one stack trace in thousands of messages, and the trace is most of each. So a
// Document remembers the last large array that it parsed at each depth, and compares bytes instead of parsing them again.
const (
	memoDepths   = 16
	minMemoBytes = 1 << 10
	maxMemoBytes = 256 << 10
)

// memo is an array that holds no reference, with its nodes as they were where it was met.
type memo struct {
	data         []byte
	form         Form
	nodes        []node
	start, index int32
}

// remember keeps the array that has just been parsed, from byte start and node index, if its size makes that worthwhile.
func (p *parser) remember(start int, index int32, depth int) {
	size := p.at - start
	if depth >= memoDepths || size < minMemoBytes || size > maxMemoBytes {
		return
	}
	m := &p.memos[depth]
	m.data = append(m.data[:0], p.data[start:p.at]...)
	m.nodes = append(m.nodes[:0], p.nodes[index:]...)
	m.form = p.form
	m.start = int32(start)
	m.index = index
}

// recall indexes the array that comes next, if it is the remembered one.
func (p *parser) recall(key span, depth int) bool {
	if depth >= memoDepths {
		return false
	}
	m := &p.memos[depth]
	if m.data == nil || m.form != p.form || !bytes.HasPrefix(p.data[p.at:], m.data) {
		return false
	}
	index := int32(len(p.nodes))
	shift := int32(p.at) - m.start
	renumber := index - m.index
	p.nodes = append(p.nodes, m.nodes...)
	for i := index; i < int32(len(p.nodes)); i++ {
		n := &p.nodes[i]
		n.key = span{n.key.from + shift, n.key.to + shift}
		n.text = span{n.text.from + shift, n.text.to + shift}
		n.end += shift
		n.next += renumber
		p.slots = append(p.slots, i)
	}
	p.nodes[index].key = key
	p.at += len(m.data)
	return true
}
