// Package cross compares the cells of one row with each other, such as the returns of
// many assets at one time. operators.CombineLatest makes such rows. No function here
// looks at an earlier row.
//
// columns names the cells, and the output has the same columns. A cell that is NaN
// stays NaN and is left out, so an asset that is not yet listed changes nothing. A row
// of another length, or with an infinity in it, gives NaN in every cell.
package cross
