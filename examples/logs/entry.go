package main

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// entry is one line of the log: a request, or the response with the same ID.
//
//	2024-03-14T09:00:00.120Z request r17 user-3 /search
//	2024-03-14T09:00:00.180Z response r17 200
type entry struct {
	ID, User, Route string
	Status          int // 0 in a request
}

func parse(line string) (at time.Time, e entry, err error) {
	switch words := strings.Fields(line); {
	case len(words) == 5 && words[1] == "request":
		at, err = time.Parse(time.RFC3339, words[0])
		return at, entry{ID: words[2], User: words[3], Route: words[4]}, err
	case len(words) == 4 && words[1] == "response":
		status, statusErr := strconv.Atoi(words[3])
		at, err = time.Parse(time.RFC3339, words[0])
		return at, entry{ID: words[2], Status: status}, errors.Join(err, statusErr)
	}
	return at, e, errors.New("it is neither a request nor a response")
}
