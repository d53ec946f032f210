package view

import (
	"slices"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
)

// traffic is the messages that a test's hosts sent within the window.
type traffic struct {
	Hosts    []string  `json:"hosts"`
	Messages []message `json:"messages"`
}

type message struct {
	From  int    `json:"from"` // in Hosts
	To    int    `json:"to"`
	At    int64  `json:"at"`
	Bytes int    `json:"bytes"`
	Sent  string `json:"sent"`
	Took  string `json:"took"` // or "" if it never arrived

	arrived int64
}

// traffic returns nil if there is none.
func (v View) traffic(all []trace.Message, clock virtualClock) *traffic {
	all = slices.DeleteFunc(slices.Clone(all), func(m trace.Message) bool {
		return m.Sent < int64(v.Window.From) || v.Window.endsBy(m.Sent)
	})
	if len(all) == 0 {
		return nil
	}
	var hosts []string
	for _, m := range all {
		hosts = append(hosts, m.From, m.To)
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)
	t := new(traffic)
	for _, host := range hosts {
		t.Hosts = append(t.Hosts, printable(host))
	}
	for _, m := range all {
		sent := clock.at(m.Sent)
		shown := message{At: m.Sent, Bytes: m.Bytes, Sent: time.Duration(sent).Round(time.Microsecond).String(), arrived: m.Arrived}
		shown.From, _ = slices.BinarySearch(hosts, m.From)
		shown.To, _ = slices.BinarySearch(hosts, m.To)
		if m.Arrived != 0 {
			shown.Took = brief(max(clock.at(m.Arrived)-sent, 0))
		}
		t.Messages = append(t.Messages, shown)
	}
	return t
}

// table sums the messages of each pair of hosts.
func (t *traffic) table(lang Lang) table {
	type route struct{ from, to int }
	type total struct{ messages, bytes, missing int64 }
	var routes []route
	totals := map[route]*total{}
	for _, m := range t.Messages {
		r := route{m.From, m.To}
		if totals[r] == nil {
			routes, totals[r] = append(routes, r), new(total)
		}
		totals[r].messages++
		totals[r].bytes += int64(m.Bytes)
		totals[r].missing += choose[int64](m.Took == "", 1, 0)
	}
	out := lang.table(labels["messages"], Text{"from|to|messages|bytes|never arrived", "发送方|接收方|消息数|字节数|未到达"})
	out.Wide = true
	for _, r := range routes {
		out.add(t.Hosts[r.from], t.Hosts[r.to], decimal(totals[r].messages), decimal(totals[r].bytes), decimal(totals[r].missing))
	}
	return out
}
