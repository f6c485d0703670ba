package keyed

import (
	"cmp"
	"slices"
)

// fileUse says how much of a file of saved keys still counts. File 0 is the checkpoint itself.
type fileUse struct {
	number        int64
	records, live int
}

// filesWanted is about how many files the keys of a stage lie in, at most.
const filesWanted = 128

// planMoves returns how many unchanged keys of each file to save again, in a checkpoint that
// must write some keys and has struck some records out. A file is removed once it has none left.
//
// The work stays in proportion to the changes, so no checkpoint takes much longer than another.
func planMoves(files []fileUse, written, struck int) map[int64]*int {
	if written == 0 && struck == 0 {
		return nil
	}
	moves, budget := map[int64]*int{}, max(written, struck)
	files = slices.DeleteFunc(slices.Clone(files), func(f fileUse) bool { return f.live == 0 })
	live, waste := written, 0
	for _, f := range files {
		live, waste = live+f.live, waste+f.records-f.live
	}

	// Small files are joined as the digits of a binary counter are, up to a fair share.
	slices.SortFunc(files, func(a, b fileUse) int {
		return cmp.Or(cmp.Compare(min(a.number, 1), min(b.number, 1)), cmp.Compare(a.live, b.live))
	})
	for len(files) > 0 {
		f := files[0]
		if f.number != 0 && (f.live > written || written+f.live > live/filesWanted) {
			break
		}
		moves[f.number] = new(f.live)
		written, waste, files = written+f.live, waste-(f.records-f.live), files[1:]
	}

	// While over a third of all records are struck out, the emptiest files are emptied.
	share := func(f fileUse) float64 { return float64(f.live) / float64(f.records) }
	slices.SortFunc(files, func(a, b fileUse) int { return cmp.Compare(share(a), share(b)) })
	for _, f := range files {
		if waste <= live/2 || budget <= 0 {
			break
		}
		moves[f.number] = new(min(f.live, budget))
		budget, waste = budget-f.live, waste-(f.records-f.live)
	}
	return moves
}
