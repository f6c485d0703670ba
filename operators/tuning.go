package operators

import "regexp"

// holidays matches a schedule's special days, in the parameters of a stage or the signature of
// a function. They may change between runs, so that a service can learn of next year's.
var holidays = regexp.MustCompile(`, \d{4}-\d\d-\d\d to [\dhms.]+|calendar [0-9a-f]{8}`)

// pace matches what says how fast or how far a stage goes, in its name.
var pace = regexp.MustCompile(`(Workers|LoopLimit|^Replay)\([^)]*\)|^MapBatches\(\d+, [^,)]+`)

// initialRecord matches an Initial that is a struct, whose type may gain fields.
var initialRecord = regexp.MustCompile(`^Initial\(\{.*`)
