package main

import (
	"errors"
	"net/http"
	"strings"
)

type tier string

const (
	paid tier = "paid"
	free tier = "free"
)

var tiers = []tier{paid, free}

// weights divide the CPU while both tiers want more than their part. Either can
// have all that the other leaves.
var weights = map[tier]int{paid: 10, free: 1}

type tenant struct {
	tier tier
	name string
}

func (t tenant) String() string { return string(t.tier) + "/" + t.name }

// identify stands in for authentication. A real service must not take the client's
// word, since one that can invent names gets a share for each.
func identify(r *http.Request) (tenant, error) {
	tierName, name, _ := strings.Cut(r.Header.Get("X-Tenant"), "/")
	if weights[tier(tierName)] == 0 || name == "" || len(name) > 64 {
		return tenant{}, errors.New("X-Tenant must be paid/NAME or free/NAME, with a name of 1 to 64 bytes")
	}
	return tenant{tier(tierName), name}, nil
}
