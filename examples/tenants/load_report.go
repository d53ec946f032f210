package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"
)

const legend = `
In time is within %v of when a request was due. Every thumbnail was checked.
p50 and p99 are of the thumbnails, late or not. CPU share and billed go by what
each costs alone: billed is the server's bills as a multiple of that.
The generator started 99%% of its requests within %s of when they were due.
`

// A tally is what became of one tier's requests to one server.
type tally struct {
	sent, inTime, refused int
	latencies             []time.Duration
	cost, billed          time.Duration
}

func (t *tally) add(o outcome) {
	t.sent++
	if o.refused {
		t.refused++
		return
	}
	if o.latency <= deadline {
		t.inTime++
	}
	t.latencies = append(t.latencies, o.latency)
	t.cost += o.photo.cost
	t.billed += o.bill
}

func report(out io.Writer, servers []string, outcomes map[string][]outcome) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "tier\tserver\tsent\tin time\tlate\trefused\tp50\tp99\tCPU share\tbilled\t")
	var lags []time.Duration
	for _, t := range tiers {
		for _, server := range servers {
			var own, all tally
			for _, o := range outcomes[server] {
				if all.add(o); o.tenant.tier == t {
					own.add(o)
					lags = append(lags, o.sent)
				}
			}
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%s\t%s\t%.0f%%\t%.2f\t\n",
				t, server, own.sent, own.inTime, len(own.latencies)-own.inTime, own.refused,
				percentile(own.latencies, 50), percentile(own.latencies, 99),
				100*ratio(own.cost, all.cost), ratio(own.billed, own.cost))
		}
	}
	fmt.Fprintf(table, legend, deadline, percentile(lags, 99))
	return table.Flush()
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(max(b, 1)) }

func percentile(times []time.Duration, p int) string {
	if len(times) == 0 {
		return "-"
	}
	slices.Sort(times)
	return fmt.Sprintf("%.1fms", times[(len(times)*p+99)/100-1].Seconds()*1000)
}
