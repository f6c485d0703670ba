package parquet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	pq "github.com/parquet-go/parquet-go"
)

// A journal holds the rows of a file that is still open, so that a restored run can write it
// again. Later releases must read it. Counts and lengths are uvarints, and values little-endian.
//
//	journal  the number of columns; for each, its name with a length, its leaf and 1 if it is optional; steps
//	step     the number of rows; the bytes of text in the row group after it; for each column, a length and its values
//	value    in an optional column, 0 for a null or else 1; then 8, 4 or 1 bytes, or a length and a string

// leaves are the types of column. A journal holds their places, so new ones go at the end.
var leaves = []pq.Node{
	pq.Leaf(pq.DoubleType), pq.Leaf(pq.FloatType), pq.Leaf(pq.BooleanType), stringNode, timestampNode,
	pq.Int(8), pq.Int(16), pq.Int(32), pq.Int(64), pq.Uint(8), pq.Uint(16), pq.Uint(32), pq.Uint(64),
}

// shape is a column as a journal describes it.
type shape struct {
	name     string
	leaf     int
	optional bool
}

func shapesOf(columns []columnWriter) (shapes []shape, _ error) {
	for _, c := range columns {
		leaf := slices.IndexFunc(leaves, func(n pq.Node) bool { return n.Type().String() == c.node.Type().String() })
		if leaf < 0 {
			return nil, fmt.Errorf("column %q: no journal holds its type, %v", c.name, c.node.Type())
		}
		shapes = append(shapes, shape{c.name, leaf, c.node.Optional()})
	}
	return shapes, nil
}

// columnsOf returns columns that have only a name and a type.
func columnsOf(shapes []shape) (columns []columnWriter) {
	for _, s := range shapes {
		node := leaves[s.leaf]
		if s.optional {
			node = pq.Optional(node)
		}
		columns = append(columns, columnWriter{name: s.name, node: node})
	}
	return columns
}

func appendShapes(dst []byte, shapes []shape) []byte {
	dst = appendCount(dst, len(shapes))
	for _, s := range shapes {
		dst = append(appendCount(dst, len(s.name)), s.name...)
		dst = appendBool(appendCount(dst, s.leaf), s.optional)
	}
	return dst
}

func appendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func appendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// journalBuffer is how many bytes are worth a write or a read.
const journalBuffer = 256 << 10

// journal writes one.
type journal struct {
	out         io.Writer
	buf, column []byte
}

func (j *journal) beginStep(rows, text int) { j.buf = appendCount(appendCount(j.buf, rows), text) }

func (j *journal) addColumn(node pq.Node, values []pq.Value) error {
	dst, kind, optional := j.column[:0], node.Type().Kind(), node.Optional()
	for i := range values {
		v := &values[i]
		if optional {
			if dst = appendBool(dst, !v.IsNull()); v.IsNull() {
				continue
			}
		}
		switch kind {
		case pq.Int64:
			dst = binary.LittleEndian.AppendUint64(dst, v.Uint64())
		case pq.Double:
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Double()))
		case pq.Int32:
			dst = binary.LittleEndian.AppendUint32(dst, v.Uint32())
		case pq.Float:
			dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(v.Float()))
		case pq.Boolean:
			dst = appendBool(dst, v.Boolean())
		default:
			text := v.ByteArray()
			dst = append(appendCount(dst, len(text)), text...)
		}
	}
	j.column, j.buf = dst, append(appendCount(j.buf, len(dst)), dst...)
	if len(j.buf) < journalBuffer {
		return nil
	}
	return j.flush()
}

func (j *journal) flush() error {
	if len(j.buf) == 0 {
		return nil
	}
	_, err := j.out.Write(j.buf)
	j.buf = j.buf[:0]
	return err
}

// journalReader reads a journal whose checksum was right. After an error it returns zeros.
type journalReader struct {
	in  *bufio.Reader
	buf []byte
	err error
}

func (r *journalReader) more() bool {
	if r.err != nil {
		return false
	}
	_, err := r.in.Peek(1)
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return err == nil
}

func (r *journalReader) count() int {
	if r.err != nil {
		return 0
	}
	var n uint64
	n, r.err = binary.ReadUvarint(r.in)
	return int(n)
}

// bytes reads a length and that many bytes, which are good until the next call.
func (r *journalReader) bytes() []byte {
	n := r.count()
	if r.err != nil {
		return nil
	}
	r.buf = slices.Grow(r.buf[:0], n)[:n]
	_, r.err = io.ReadFull(r.in, r.buf)
	return r.buf
}

func (r *journalReader) shapes() []shape {
	shapes := make([]shape, r.count())
	for i := range shapes {
		shapes[i] = shape{string(r.bytes()), r.count(), r.count() == 1}
		if shapes[i].leaf >= len(leaves) {
			r.err = fmt.Errorf("the journal's column %q has a type of a later release", shapes[i].name)
		}
	}
	return shapes
}

func (r *journalReader) step() (rows, text int) { return r.count(), r.count() }

// column fills values, which are good until the next call.
func (r *journalReader) column(values []pq.Value, s shape, column int) {
	src, kind := r.bytes(), leaves[s.leaf].Type().Kind()
	for i := 0; i < len(values) && r.err == nil; i++ {
		if !s.optional {
			values[i], src = readValue(src, kind)
		} else if src[0] == 0 {
			values[i], src = pq.NullValue().Level(0, 0, column), src[1:]
		} else {
			values[i], src = readValue(src[1:], kind)
			values[i] = values[i].Level(0, 1, column)
		}
	}
}

func readValue(src []byte, kind pq.Kind) (v pq.Value, rest []byte) {
	switch kind {
	case pq.Int64:
		return pq.Int64Value(int64(binary.LittleEndian.Uint64(src))), src[8:]
	case pq.Double:
		return pq.DoubleValue(math.Float64frombits(binary.LittleEndian.Uint64(src))), src[8:]
	case pq.Int32:
		return pq.Int32Value(int32(binary.LittleEndian.Uint32(src))), src[4:]
	case pq.Float:
		return pq.FloatValue(math.Float32frombits(binary.LittleEndian.Uint32(src))), src[4:]
	case pq.Boolean:
		return pq.BooleanValue(src[0] == 1), src[1:]
	}
	length, n := binary.Uvarint(src)
	return pq.ByteArrayValue(src[n:][:length]), src[n:][length:]
}
