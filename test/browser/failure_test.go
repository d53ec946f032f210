package browser_test

import (
	"fmt"

	"github.com/gmp/gmp/internal/observe/view"
	"github.com/gmp/gmp/internal/observe/view/specimen"
)

const (
	test, pay = "TestTransfer (task 1)", "pay (task 2)"
	refund    = "refund" + specimen.Markup + " (task 3)"
)

func testFailure(b browser) {
	v := view.View{Trace: specimen.Deadlock()}
	b.open(v)
	if top := get[box](b, `all('#verdict')[0].getBoundingClientRect()`).Y; top < 0 || top > 200 {
		b.Errorf("the verdict is %v pixels down", top)
	}
	b.expect("#verdict h2, #message", "TestTransfer: deadlock", "every task is blocked\n    "+specimen.Markup+`\x1b[2J`)
	b.expect("#cycle .chip", pay, refund, pay)
	b.expect("#position", "step 16 of 16 · virtual time 2s")
	b.expect("#waitingTasks .chip", refund, test, pay)
	b.expect("#P0, #sleepingMachines")

	b.expect("#graph .node",
		pay+" is blocked at “lock b.mu”, and waits for "+refund+" · holds a.mu",
		refund+" is blocked at “lock a.mu”, and waits for "+pay+" · holds b.mu",
		test+" is blocked at “lock a.mu”, and waits for "+pay)
	// Each edge, as the rows that it is drawn from and to.
	edges := get[[]string](b, `all('#graph .edge').map(edge => {
		const row = y => all('#graph .node').findIndex(node => node.getBoundingClientRect().bottom > y);
		const {top, bottom} = edge.getBoundingClientRect(), ends = [row(top), row(bottom)];
		return (edge.matches('.up') ? ends.reverse() : ends).join('>') + (edge.matches('.inCycle') ? '!' : '');
	}).sort()`)
	if got, want := fmt.Sprint(edges), "[0>1! 1>0! 2>0]"; got != want {
		b.Errorf("the edges are %s, want %s", got, want)
	}

	const first = ".fate:first-child "
	b.expect(first+".stack .place > code:first-child", "bank.transfer bank.go:12", "bank.run gone.go:3")
	b.expect(first+"[open] .source code", "func transfer(from, to *Account) { // "+specimen.Markup, "    from.mu.Lock()", "    to.mu.Lock()", "    to.balance++")
	b.use(first + ".holds summary")
	b.expect(first+"[open] .here", "    to.mu.Lock()", "    from.mu.Lock()")

	b.expect("#episodes .told",
		pay+" goes on to lock a.mu", pay+" is stopped before it can lock b.mu, so that "+refund+" runs", refund+" blocks at “lock a.mu”")
	b.use("#episodes li:nth-child(2) .more")
	b.expect("#sentence", "The explorer switches away from "+pay+", though it could go on.")
	b.expect("#runnableTasks .chip", refund, test, pay)
	b.click("#cycle .chip")
	b.expect("#followed", "Following "+pay+" parked on lock @ bank.transfer bank.go:12 · group root")
	b.keys(escape)
	b.stepThrough(v)
}

func testTraffic(b browser) {
	const db = "db" + specimen.Markup
	b.open(view.View{Trace: specimen.Deadlock()})
	b.expect("#hosts .host", "client", db, "replica")
	b.expect(".message .sent", "0s", "30ms", "1.99s")
	b.expect(".message .label", "client to "+db+": 120 B, took 30ms", db+" to replica: 64 B, never arrived", db+" to client: 8 B, took 10ms")
	// Each arrow, as the hosts that its ends are under.
	arrows := get[[]string](b, `all('.arrow').map(arrow => {
		const host = x => all('.host').findIndex(h => (box => Math.abs(box.x + box.width / 2 - x) < 3)(h.getBoundingClientRect()));
		const {left, right} = arrow.getBoundingClientRect(), ends = [host(left), host(right)];
		return (arrow.matches('.back') ? ends.reverse() : ends).join('>');
	})`)
	if got, want := fmt.Sprint(arrows), "[0>1 1>2 1>0]"; got != want {
		b.Errorf("the arrows are %s, want %s", got, want)
	}
	b.use(".message.lost")
	b.expect("#sentence", test+" waits on sleep.")
}
