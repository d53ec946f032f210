package view

import (
	"regexp"
	"strconv"
)

// A phrase is a kind of step.
type phrase uint8

const (
	begins phrase = iota
	submitted
	submittedLocal
	spawns
	spawnsFresh
	spawnsGlobal
	wakes
	wakesNext
	wakesGlobal
	woken
	wokenOutside
	timerFires
	timerFiresLate
	timerStartsLate
	socketReady
	yields
	preempted
	preemptedGlobal
	spills
	fetches
	demotes
	steals
	stealsNext
	adopts
	takesOutOfTurn
	runs
	runsNext
	runsFresh
	runsQueued
	parks
	parksWoken
	ends
	reclaimed
	handoffNoticed
	handoffAnnounced
	handoffPinned
	handoffOverran
	returnsToIdle
	returnsToGlobal
	borrows
	acquires
	spins
	sleeps
	sleepsEmptyHanded
	retires
	throttles
	stalls
	stallsAtLimit
	stallEnds
	stallHasEnded
	stallGoesOn
	renames
	resizes
	drops
	dropsOutside

	// In an explored trace, which has no queues or slices to give as reasons.
	exploredStart
	exploredSpawn
	exploredWake
	exploredWoken
	exploredYield
	exploredSwitch
	exploredRun
	exploredPark

	phraseCount
)

// sentences tell what happened and why. A word in braces is a field of the step.
var sentences = [phraseCount]Text{
	begins: {
		"This is how things stand at the start.",
		"这是开始时的状态。"},
	submitted: {
		"{task} is started from no processor, so it goes to the global queue.",
		"{task} 不是在处理器上创建的，所以进入全局队列。"},
	submittedLocal: {
		"{task} is started on {proc}, so it joins the back of that local queue.",
		"{task} 在 {proc} 上创建，所以排到该本地队列的队尾。"},
	spawns: {
		"{by} spawns {task}, which stays on its creator's processor: at the back of {proc}'s queue.",
		"{by} 创建 {task}。新任务留在创建者的处理器上，排到 {proc} 本地队列的队尾。"},
	spawnsFresh: {
		"{by} spawns {task}, which goes to the front of {proc}'s queue, since the newest child runs first.",
		"{by} 创建 {task}。最新的子任务先运行，所以它排到 {proc} 本地队列的队首。"},
	spawnsGlobal: {
		"{by} spawns {task}, which goes to the global queue, as there is no local queue to take it.",
		"{by} 创建 {task}。没有可用的本地队列，所以它进入全局队列。"},
	wakes: {
		"{by} wakes {task}, which joins the back of the waker's queue, on {proc}.",
		"{by} 唤醒 {task}，后者排到唤醒者所在的 {proc} 的队尾。"},
	wakesNext: {
		"{by} wakes {task}, which takes {proc}'s next slot, so that the two stay together.",
		"{by} 唤醒 {task}，后者进入 {proc} 的 next 槽，使两者留在同一个处理器上。"},
	wakesGlobal: {
		"{by} wakes {task}, which goes to the global queue, as there is no local queue to take it.",
		"{by} 唤醒 {task}。没有可用的本地队列，所以它进入全局队列。"},
	woken: {
		"{task} is woken, and is queued on {proc}.",
		"{task} 被唤醒，在 {proc} 上排队。"},
	wokenOutside: {
		"{task} is woken from no processor, so it goes to the global queue.",
		"{task} 不是在处理器上被唤醒的，所以进入全局队列。"},
	timerFires: {
		"{task}'s deadline has come, so it is queued to run.",
		"{task} 的定时器到期，它重新排队等待运行。"},
	timerFiresLate: {
		"{proc} sees that {task}'s deadline came {duration} ago, so it is queued to run.",
		"{proc} 发现 {task} 的定时器已在 {duration} 前到期，它重新排队等待运行。"},
	timerStartsLate: {
		"{proc} sees that a timer was due {duration} ago, so it starts {task} to call its function.",
		"{proc} 发现一个定时器已在 {duration} 前到期，于是创建 {task} 来调用它的函数。"},
	socketReady: {
		"The poller finds {task}'s socket ready, so it is queued to run.",
		"网络轮询器发现 {task} 的套接字已就绪，它重新排队等待运行。"},
	yields: {
		"{task} yields, and queues behind the others.",
		"{task} 主动让出，排到其他任务之后。"},
	preempted: {
		"{task} must give way, since its group's turn on {proc} is over, and is queued again.",
		"{task} 所在的组在 {proc} 上的轮次结束，它让出处理器并重新排队。"},
	preemptedGlobal: {
		"{task} has had its time, so it gives way and goes to the global queue.",
		"{task} 的时间片用完，它让出处理器并进入全局队列。"},
	spills: {
		"That is more than {proc}'s queue holds, so it spills the oldest {n} to the global queue.",
		"{proc} 的本地队列装不下了，最早的 {n} 个任务溢出到全局队列。"},
	fetches: {
		"{proc} takes its share of the global queue: {n}, oldest first.",
		"{proc} 从全局队列的队首取走自己的一份：{n} 个任务。"},
	demotes: {
		"{proc} sends {n} from the front of its queue to the back: a head start lasts only so long.",
		"{proc} 把 {n} 个插队的任务移到队尾：优先权是有期限的。"},
	steals: {
		"{proc} has nothing to run, so it steals from {victim}: {n} of {of}, oldest first.",
		"{proc} 无事可做，于是从 {victim} 的 {of} 个任务中窃取最早的 {n} 个。"},
	stealsNext: {
		"{proc} has nothing to run, and steals the task that has been left waiting in {victim}'s next slot.",
		"{proc} 无事可做，于是窃取了在 {victim} 的 next 槽中久等的任务。"},
	adopts: {
		"{victim} is not serving its queue, so {proc} takes over {n} of {of}.",
		"{victim} 顾不上自己的队列，于是 {proc} 接管了 {of} 个任务中的 {n} 个。"},
	takesOutOfTurn: {
		"{proc} takes a task from {victim} out of turn, because others are waiting for it.",
		"{proc} 从 {victim} 提前取走一个任务，因为别的任务正在等它。"},
	runs: {
		"{machine} runs {task} on {proc}.",
		"{machine} 在 {proc} 上运行 {task}。"},
	runsNext: {
		"{machine} runs {task} from {proc}'s next slot, which comes before the queue.",
		"{machine} 运行 {proc} 的 next 槽中的 {task}：next 槽优先于本地队列。"},
	runsFresh: {
		"{machine} runs {task}, the newest child on {proc}.",
		"{machine} 运行 {proc} 上最新的子任务 {task}。"},
	runsQueued: {
		"{machine} runs {task}, the first in {proc}'s queue.",
		"{machine} 运行 {proc} 队首的 {task}。"},
	parks: {
		"{task} parks, which leaves its machine free for other tasks. It waits on {note}.",
		"{task} 挂起，它的机器可以去运行别的任务。它在等待 {note}。"},
	parksWoken: {
		"{task} parks on {note}, but has been woken already.",
		"{task} 因 {note} 挂起，但它已经被唤醒了。"},
	ends: {
		"{task} ends.",
		"{task} 结束。"},
	reclaimed: {
		"Nobody has started {task}, so its parent takes it back and calls it.",
		"{task} 还没有开始运行，于是父任务把它取回并直接调用。"},
	handoffNoticed: {
		"The monitor finds {machine} blocked in {task}, and hands off {proc} so that other tasks can use it.",
		"监控器发现 {machine} 阻塞在 {task} 中，于是交出 {proc}，供其他任务使用。"},
	handoffAnnounced: {
		"{task} says that it will block {machine}, so {proc} is handed off at once.",
		"{task} 声明自己将阻塞 {machine}，于是 {proc} 立即被交出。"},
	handoffPinned: {
		"{task} is locked to {machine}'s thread, so it can wait only by handing off {proc}.",
		"{task} 锁定在 {machine} 的线程上，只有交出 {proc} 才能等待。"},
	handoffOverran: {
		"{task} has overrun its slice while other work waits, so {proc} is handed off and {machine} computes on without it.",
		"{task} 超出了时间片，而其他工作正在等待，于是 {proc} 被交出，{machine} 不带处理器继续计算。"},
	returnsToIdle: {
		"{task} is back from its blocking call, and {machine} finds {proc} idle and takes it.",
		"{task} 的阻塞调用返回，{machine} 发现 {proc} 空闲并取得了它。"},
	returnsToGlobal: {
		"{task} is back from its blocking call, but no processor is free, so it goes to the global queue.",
		"{task} 的阻塞调用返回，但没有空闲的处理器，所以它进入全局队列。"},
	borrows: {
		"It is {task}'s turn, and it is locked to {machine}'s thread, so {machine} is given {proc}.",
		"轮到 {task} 运行，而它锁定在 {machine} 的线程上，于是 {proc} 被转交给 {machine}。"},
	acquires: {
		"{proc} is idle and there may be work, so {machine} is woken to take it.",
		"{proc} 空闲而且可能有任务可做，于是 {machine} 被唤醒并取得它。"},
	spins: {
		"{machine} has nothing queued on {proc}, so it spins, looking everywhere for work.",
		"{proc} 上没有排队的任务，于是 {machine} 自旋，四处寻找任务。"},
	sleeps: {
		"{machine} has nothing more to do, so it gives up {proc} and sleeps, using no CPU.",
		"{machine} 已无事可做，于是释放 {proc} 并休眠，不再占用 CPU。"},
	sleepsEmptyHanded: {
		"{machine} has no processor, so it joins the idle machines and sleeps.",
		"{machine} 没有处理器，于是加入空闲列表并休眠。"},
	retires: {
		"{machine} is no longer needed, and ends.",
		"不再需要 {machine}，它退出了。"},
	throttles: {
		"Group {note} is over its CPU cap, so it pauses for {duration}.",
		"组 {note} 超出了 CPU 上限，暂停 {duration}。"},
	stalls: {
		"{task} has held {proc} for {duration} so far, with no scheduling point: a stall.",
		"{task} 到目前为止已占用 {proc} 达 {duration}，其间没有调度点：这是一次停滞。"},
	stallsAtLimit: {
		"{task} has blocked {proc} for {duration} so far, because MaxMachines forbids another hand-off.",
		"已达到 MaxMachines 上限，无法交接，{task} 到目前为止已阻塞 {proc} 达 {duration}。"},
	stallEnds: {
		"{task}'s stall on {proc} is over, after {duration} in all.",
		"{task} 在 {proc} 上的停滞结束，共持续 {duration}。"},
	stallHasEnded: {
		"{task}'s stall on {proc} is over by now, so it lasted {duration} at most.",
		"{task} 在 {proc} 上的停滞此时已经结束，最多持续了 {duration}。"},
	stallGoesOn: {
		"{task}'s stall on {proc} has lasted {duration}, and its end is not seen.",
		"{task} 在 {proc} 上的停滞已持续 {duration}，未见其结束。"},
	renames: {
		"{task} takes the name {note}.",
		"{task} 改名为 {note}。"},
	resizes: {
		"The number of processors in use is now {n}.",
		"现在使用的处理器数量为 {n}。"},
	drops: {
		"{proc}'s buffer was full and dropped {n} events, so the queues are unknown until their tasks are seen again.",
		"{proc} 的缓冲区已满，丢弃了 {n} 个事件；在任务再次出现之前，各队列的内容未知。"},
	dropsOutside: {
		"A buffer was full and dropped {n} events, so the queues are unknown until their tasks are seen again.",
		"缓冲区已满，丢弃了 {n} 个事件；在任务再次出现之前，各队列的内容未知。"},

	exploredStart: {"{task} is started.", "{task} 被创建。"},
	exploredSpawn: {"{by} starts {task}.", "{by} 创建 {task}。"},
	exploredWake:  {"{by} wakes {task}.", "{by} 唤醒 {task}。"},
	exploredWoken: {"{task}'s wait is over.", "{task} 的等待结束。"},
	exploredYield: {"{task} yields.", "{task} 主动让出。"},
	exploredSwitch: {
		"The explorer switches away from {task}, though it could go on.",
		"{task} 本可以继续运行，但探索器切换到了别处。"},
	exploredRun:  {"The explorer runs {task}.", "探索器运行 {task}。"},
	exploredPark: {"{task} waits on {note}.", "{task} 等待 {note}。"},
}

// marks names the steps that stand out on a timeline.
var marks = [phraseCount]string{
	steals: "steal", stealsNext: "steal", adopts: "steal", takesOutOfTurn: "steal",
	handoffNoticed: "handoff", handoffAnnounced: "handoff", handoffPinned: "handoff", handoffOverran: "handoff",
	spills: "spill", throttles: "throttle", stalls: "stall", stallsAtLimit: "stall",
	drops: "lost", dropsOutside: "lost", exploredSwitch: "switch",
}

// bars names the steps that end something which has lasted for their duration.
var bars = [phraseCount]string{stallEnds: "stall", stallHasEnded: "stall", stallGoesOn: "stall", drops: "lost"}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// sentence has a twin in page/sentence.js.
func (s step) sentence(lang Lang) string {
	return placeholder.ReplaceAllStringFunc(lang.Of(sentences[s.phrase]), func(field string) string {
		switch field {
		case "{task}":
			return s.task.String()
		case "{by}":
			return s.by.String()
		case "{proc}":
			return s.proc.String()
		case "{victim}":
			return s.victim.String()
		case "{machine}":
			return s.machine.String()
		case "{n}":
			return strconv.FormatInt(s.n, 10)
		case "{of}":
			return strconv.FormatInt(s.of, 10)
		case "{duration}":
			return brief(s.duration)
		case "{note}":
			return s.note
		}
		return field
	})
}
