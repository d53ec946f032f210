package latency

import (
	"strconv"
	"time"
)

// An order is the record that exports, documents and replies are made of.
type order struct {
	ID       int       `json:"id"`
	Customer string    `json:"customer"`
	Placed   time.Time `json:"placed"`
	Cents    int       `json:"cents"`
}

func newOrder(id int) order {
	return order{id, "customer-" + strconv.Itoa(id%9973), time.Unix(int64(id)*7, 0).UTC(), id % 50_000 * 7919 % 50_000}
}

func firstOrders(n int) []order {
	orders := make([]order, n)
	for id := range orders {
		orders[id] = newOrder(id)
	}
	return orders
}

func (o order) equal(p order) bool {
	return o.ID == p.ID && o.Customer == p.Customer && o.Placed.Equal(p.Placed) && o.Cents == p.Cents
}
