package soak

import "github.com/gmp/gmp"

func init() { activities = append(activities, activity{"native", (*agent).mixedSelects}) }

// mixedSelects has both sides select over one of gmp's channels and some native ones.
func (a *agent) mixedSelects() {
	ours, natives := a.newPipe(), make([]chan uint64, 1+a.rand.IntN(2))
	for i := range natives {
		natives[i] = make(chan uint64, pick(a.rand, 0, 0, 1, 64))
	}
	var consumers gmp.WaitGroup
	for range 1 + a.rand.IntN(3) {
		a.start(&consumers, func(a *agent) { a.consumeMixed(ours, natives) })
	}
	a.together(1+a.rand.IntN(3), func(a *agent) {
		var next uint64
		cases := []gmp.Case{ours.SendCase(&next), gmp.SendCase(pick(a.rand, natives...), &next)}
		a.produce(a.size(400), func(v uint64) {
			switch next = v; a.rand.IntN(4) {
			case 0:
				ours.Send(v)
			case 1:
				gmp.Send(pick(a.rand, natives...), v)
			default:
				gmp.Select(cases...)
			}
		})
	})
	ours.Close()
	for _, c := range natives {
		close(c)
	}
	consumers.Wait()
}

// consumeMixed drains the channels, with timeouts that race with the values to no effect.
func (a *agent) consumeMixed(ours *pipe, natives []chan uint64) {
	var (
		received batch
		v        uint64
		ok       bool
	)
	cases := []gmp.Case{{}, ours.RecvCase(&v, &ok)}
	for _, c := range natives {
		cases = append(cases, gmp.RecvCase(c, &v, &ok))
	}
	for open := len(cases) - 1; open > 0; {
		if a.oneIn(4) {
			cases[0] = gmp.After(a.moment()).RecvCase(nil, nil)
		}
		switch i := gmp.Select(cases...); {
		case i == 0:
		case ok:
			received.add(v)
		default:
			cases[i] = gmp.Case{}
			open--
		}
	}
	a.ledger[messages].out.post(&received)
}
