package view

// labels are the page's fixed words.
var labels = map[string]Text{
	"loading":  {"Loading…", "正在加载…"},
	"noScript": {"This page needs JavaScript.", "本页面需要 JavaScript。"},
	"failed":   {"The page could not be loaded: ", "页面加载失败："},

	"whatIsG": {"task: a function to run", "任务：待运行的函数"},
	"whatIsM": {"machine: a thread that runs it", "机器：运行任务的线程"},
	"whatIsP": {"processor: the right to run one, and a queue", "处理器：运行任务的资格，带有队列"},

	"overview": {"Overview", "总览"},
	"cursor":   {"Position in the trace", "在跟踪中的位置"},
	"byStep":   {"Space steps evenly", "各步等距排列"},
	"running":  {"running", "运行"},
	"followed": {"followed task", "跟随的任务"},
	"steal":    {"steal", "窃取"},
	"handoff":  {"hand-off", "交接"},
	"spill":    {"spill", "溢出"},
	"throttle": {"throttle", "限流"},
	"stall":    {"stall", "停滞"},
	"lost":     {"events dropped", "事件丢失"},

	"back":     {"Back", "上一步"},
	"forward":  {"Step", "下一步"},
	"play":     {"Play", "播放"},
	"pause":    {"Pause", "暂停"},
	"nextMark": {"Next mark", "下一个标记"},
	"speed":    {"Steps a second", "每秒步数"},
	"position": {"step {0} of {1}", "第 {0} 步，共 {1} 步"},
	"keys": {
		"← → step · Space play · [ ] marks · Page Up, Page Down jump · Home, End · F follow the task in the sentence · Esc stop following",
		"← → 单步 · 空格 播放 · [ ] 标记 · Page Up、Page Down 跳转 · Home、End 首尾 · F 跟随句中的任务 · Esc 停止跟随"},

	"following": {"Following", "正在跟随"},
	"unfollow":  {"Stop following", "停止跟随"},
	"inGroup":   {"group {0}", "组 {0}"},
	"isAbsent":  {"not started, ended or unknown", "尚未创建、已结束或状态未知"},
	"isRunning": {"running on {0}", "正在 {0} 上运行"},
	"isQueued":  {"in {0}'s queue", "在 {0} 的本地队列中"},
	"isNext":    {"in {0}'s next slot", "在 {0} 的 next 槽中"},
	"isGlobal":  {"in the global queue", "在全局队列中"},
	"isParked":  {"parked on {0}", "已挂起，等待 {0}"},
	"isBlocked": {"blocking {0}", "正阻塞 {0}"},

	"diagram":          {"Tasks, machines and processors", "任务、机器与处理器"},
	"globalQueue":      {"Global queue", "全局队列"},
	"machine":          {"machine", "机器"},
	"nextSlot":         {"next slot", "next 槽"},
	"localQueue":       {"local queue", "本地队列"},
	"idle":             {"idle", "空闲"},
	"held":             {"scheduling", "调度中"},
	"spinning":         {"spinning", "自旋"},
	"blockedMachines":  {"Blocked machines", "阻塞的机器"},
	"spinningMachines": {"Spinning machines", "自旋的机器"},
	"sleepingMachines": {"Sleeping machines", "休眠的机器"},
	"parkedTasks":      {"Parked tasks", "挂起的任务"},
	"moreProcs":        {"{0} more processors are not drawn.", "另有 {0} 个处理器未画出。"},

	"globalQueueNote":      {"shared by every processor", "所有处理器共用"},
	"blockedMachinesNote":  {"in a call, with no processor", "卡在调用中，没有处理器"},
	"spinningMachinesNote": {"looking for work", "正在寻找任务"},
	"sleepingMachinesNote": {"using no CPU", "不占用 CPU"},
	"parkedTasksNote":      {"waiting to be woken, with no machine", "等待唤醒，不占用机器"},

	"story":   {"Step by step", "分步讲解"},
	"summary": {"Summary", "摘要"},
}
