package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"
)

const (
	ordersInRegion, pageSize = 60, 25
	latency                  = 10 * time.Millisecond
)

// shop is the made-up API. It answers the first request for every seventh invoice,
// and for each region's second page, with "busy", and has lost every fiftieth.
type shop struct {
	*http.ServeMux
	refused sync.Map // the requests that it has been too busy for
}

func newShop() *shop {
	s := &shop{ServeMux: http.NewServeMux()}
	s.handle("GET /regions/{name}", s.region)
	s.handle("GET /orders", s.orders)
	s.handle("GET /invoices/{id}", s.invoice)
	return s
}

func (s *shop) handle(pattern string, answer func(*http.Request) (body any, status int)) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(latency)
		body, status := answer(r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // a client that has left needs no answer
	})
}

// isFirst reports whether the request has not been refused before.
func (s *shop) isFirst(r *http.Request) bool {
	_, again := s.refused.LoadOrStore(r.URL.String(), true)
	return !again
}

func (s *shop) region(r *http.Request) (any, int) {
	region := slices.Index([]string{"north", "south", "east", "west"}, r.PathValue("name"))
	from, err := strconv.Atoi(r.FormValue("from"))
	switch {
	case region < 0 || err != nil || from < 0:
		return nil, http.StatusNotFound
	case from == pageSize && s.isFirst(r):
		return nil, http.StatusServiceUnavailable
	}
	var p page
	for i := from; i < min(from+pageSize, ordersInRegion); i++ {
		p.IDs = append(p.IDs, region*ordersInRegion+i+1)
	}
	if from+pageSize < ordersInRegion {
		p.Next = from + pageSize
	}
	return p, http.StatusOK
}

func (s *shop) orders(r *http.Request) (any, int) {
	var orders []order
	for _, text := range r.URL.Query()["id"] {
		id, err := strconv.Atoi(text)
		if err != nil {
			return nil, http.StatusBadRequest
		}
		orders = append(orders, order{ID: id, Customer: fmt.Sprintf("c%d", id%17)})
	}
	return orders, http.StatusOK
}

func (s *shop) invoice(r *http.Request) (any, int) {
	id, err := strconv.Atoi(r.PathValue("id"))
	switch {
	case err != nil || id%50 == 0:
		return nil, http.StatusNotFound
	case id%7 == 0 && s.isFirst(r):
		return nil, http.StatusServiceUnavailable
	}
	return invoice{Order: id, Cents: 100 * id}, http.StatusOK
}
