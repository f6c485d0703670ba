package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"
)

type page struct {
	IDs  []int `json:"ids"`
	Next int   `json:"next"` // 0 after the last page
}

type order struct {
	ID       int    `json:"id"`
	Customer string `json:"customer"`
}

type invoice struct {
	Order int `json:"order"`
	Cents int `json:"cents"`
}

// client calls the shop's API. Its methods have the shapes that FlatMap,
// MapBatches and TryMap take, and may be called at once.
type client struct {
	http *http.Client
	base string
	wait func(context.Context) error

	calls, requests atomic.Int64
}

func newClient(h *http.Client, base string, perSecond int) *client {
	return &client{http: h, base: base, wait: limit(time.Second / time.Duration(perSecond))}
}

// listOrders emits the ids of a region's orders, and asks for the next page only
// when the pipeline has taken the last.
func (c *client) listOrders(ctx context.Context, region string, emit func(int) error) error {
	for from := 0; ; {
		var p page
		if err := c.get(ctx, fmt.Sprintf("/regions/%s?from=%d", region, from), &p); err != nil {
			return err
		}
		for _, id := range p.IDs {
			if err := emit(id); err != nil {
				return err
			}
		}
		if p.Next == 0 {
			return nil
		}
		from = p.Next
	}
}

func (c *client) lookUpOrders(ctx context.Context, ids []int) (orders []order, err error) {
	query := url.Values{}
	for _, id := range ids {
		query.Add("id", strconv.Itoa(id))
	}
	err = c.get(ctx, "/orders?"+query.Encode(), &orders)
	return orders, err
}

func (c *client) fetchInvoice(ctx context.Context, o order) (v invoice, err error) {
	err = c.get(ctx, fmt.Sprintf("/invoices/%d", o.ID), &v)
	return v, err
}

// get decodes the answer at path into v. Every attempt counts against the limit.
func (c *client) get(ctx context.Context, path string, v any) error {
	c.calls.Add(1)
	return retry(ctx, 4, 20*time.Millisecond, func() error {
		if err := c.wait(ctx); err != nil {
			return err
		}
		return c.request(ctx, path, v)
	})
}

func (c *client) request(ctx context.Context, path string, v any) error {
	c.requests.Add(1)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+path, nil)
	if err != nil {
		return err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return fmt.Errorf("%w: %w", errTemporary, err)
	}
	defer func() { _ = resp.Body.Close() }()
	switch {
	case resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode >= http.StatusInternalServerError:
		return fmt.Errorf("%w: GET %s: %s", errTemporary, path, resp.Status)
	case resp.StatusCode != http.StatusOK:
		return fmt.Errorf("GET %s: %s", path, resp.Status)
	}
	return json.NewDecoder(resp.Body).Decode(v)
}
