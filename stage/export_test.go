package stage

// Cut reports, after io.EOF, whether a drain ended the stream before its
// stored data did.
func (r *Reader[T]) Cut() bool { return r.c.ending == cutShort }
