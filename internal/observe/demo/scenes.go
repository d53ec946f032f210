package demo

import (
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/observe/view"
)

// Scenes are in the order of the tour.
var Scenes = []Scene{{
	Name:  "steal",
	Title: view.Text{"Work stealing", "工作窃取"},
	intro: view.Text{
		"A new task waits on the processor that made it. A processor that runs out of work takes half of another's queue, rounded down, and at least one task.",
		"新任务在创建它的处理器上排队。无事可做的处理器会取走另一个处理器队列的一半（向下取整，至少一个）。"},
	script: steal,
}, {
	Name:  "spill",
	Title: view.Text{"Spilling to the global queue", "溢出到全局队列"},
	intro: view.Text{
		"A local queue has a fixed size: four here, and 256 by default. When it overflows, its older half moves to the global queue, where a processor looks before it steals.",
		"本地队列的容量是固定的：这里是 4，默认是 256。装不下时，较早的一半移到全局队列；处理器在窃取之前会先查看那里。"},
	script: spill,
}, {
	Name:  "handoff",
	Title: view.Text{"Hand-off", "交接"},
	intro: view.Text{
		"A blocking call stops its machine, but need not stop the processor, which goes to another machine with its queue. When the call returns, the task needs a processor again.",
		"阻塞调用会让机器停下，但不必让处理器也停下：处理器连同它的队列交给另一台机器。调用返回后，任务需要重新取得处理器。"},
	script: handoff,
}, {
	Name:  "spin",
	Title: view.Text{"Spinning and sleeping", "自旋与休眠"},
	intro: view.Text{
		"Waking a thread is slow, so a machine with no work keeps looking for a moment. Work that comes meanwhile starts at once. If none comes, the machine sleeps, and must be woken.",
		"唤醒线程很慢，所以没有任务的机器会再找一会儿。这期间出现的任务可以立即开始；如果一直没有，机器就休眠，之后需要被唤醒。"},
	script: spin,
}, {
	Name:  "runnext",
	Title: view.Text{"The next slot", "next 槽"},
	intro: view.Text{
		"A task that is woken through a channel goes ahead of its waker's queue. It runs next, on the processor whose cache holds the message.",
		"被通道唤醒的任务排在唤醒者的队列之前。它紧接着运行，而消息还在这个处理器的缓存里。"},
	script: runNext,
}}

func steal(_ *driver, main, other *scriptedTask) {
	first := main.spawn("")
	main.spawn("")
	main.spawn("")
	other.end(trace.Run)
	main.end(trace.Run)
	first.end(trace.Run)
}

func spill(d *driver, main, other *scriptedTask) {
	for range queueSize + 1 {
		main.spawn("")
	}
	d.see(trace.Spill)
	other.end(trace.Run)
	main.end(trace.Run)
}

func handoff(d *driver, main, other *scriptedTask) {
	main.spawn("")
	reply := make(chan struct{})
	main.do(func() { gmp.Block(func() { <-reply }) })
	d.see(trace.Run)
	close(reply)
	d.see(trace.Sleep)
	other.end(trace.Run)
}

func spin(d *driver, main, other *scriptedTask) {
	other.end(trace.Spin)
	first := main.spawn("")
	d.see(trace.Run)
	first.end(trace.Spin)
	d.pass(500 * time.Microsecond) // longer than a spin, and shorter than a time slice
	d.see(trace.Sleep)
	main.spawn("")
	d.see(trace.Run)
}

func runNext(d *driver, main, _ *scriptedTask) {
	ch := gmp.NewChan[int](0)
	receiver := main.spawn("receiver")
	main.do(gmp.Yield)
	d.see(trace.Run)
	receiver.do(func() { ch.Recv() })
	d.see(trace.Run)
	main.spawn("")
	main.spawn("")
	main.do(func() { ch.Send(1) })
	d.see(trace.Ready)
	main.end(trace.Run)
	receiver.end(trace.Run)
}
