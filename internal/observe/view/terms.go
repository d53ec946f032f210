package view

import "cmp"

// operation translates one of a trace's reasons to park, if it knows it.
func (l Lang) operation(english string) string {
	return l.Of(Text{choose(english == "none", "(unspecified)", english), cmp.Or(chineseOperations[english], english)})
}

// verb says an operation so that it can follow "to", with {0} for its objects if it has any.
func verb(operation string, hasObjects bool) string {
	forms, known := verbs[operation]
	if !known {
		forms = [2]string{"{1}", "{1} on {0}"}
	}
	return choose(hasObjects, forms[1], forms[0])
}

// verbs has the operations whose names will not do, alone and with objects.
var verbs = map[string][2]string{
	"chan send":         {"send", "send on {0}"},
	"chan receive":      {"receive", "receive from {0}"},
	"chan close":        {"close a channel", "close {0}"},
	"chan len":          {"look at a channel", "look at {0}"},
	"lock":              {"lock", "lock {0}"},
	"unlock":            {"unlock", "unlock {0}"},
	"read lock":         {"read-lock", "read-lock {0}"},
	"read unlock":       {"read-unlock", "read-unlock {0}"},
	"semaphore acquire": {"acquire a semaphore", "acquire {0}"},
	"semaphore release": {"release a semaphore", "release {0}"},
	"WaitGroup add":     {"count on a WaitGroup", "count on {0}"},
	"WaitGroup wait":    {"wait for a WaitGroup", "wait for {0}"},
	"Cond wait":         {"wait on a Cond", "wait on {0}"},
	"Cond signal":       {"signal a Cond", "signal {0}"},
	"Once":              {"call a Once", "call {0}"},
	"timer":             {"set or stop a timer", "set or stop {0}"},
	"spawn":             {"start a task", "start a task in {0}"},
	"checkpoint":        {"pass a checkpoint", "pass a checkpoint on {0}"},
	"block":             {"make a blocking call", "make a blocking call on {0}"},
	"submit":            {"submit a job", "submit to {0}"},
	"socket read":       {"read from a socket", "read from {0}"},
	"socket write":      {"write to a socket", "write to {0}"},
	"socket close":      {"close a socket", "close {0}"},
	"atomic":            {"use an atomic", "use {0}"},
	"group wait":        {"wait for a group", "wait for {0}"},
}

// verdict translates how a test ended.
func (l Lang) verdict(english string) string {
	return l.Of(Text{english, cmp.Or(chineseVerdicts[english], english)})
}

var chineseOperations = map[string]string{
	"none":              "（未指明）",
	"chan send":         "通道发送",
	"chan receive":      "通道接收",
	"chan close":        "关闭通道",
	"chan len":          "读取通道长度",
	"select":            "多路选择",
	"lock":              "加锁",
	"unlock":            "解锁",
	"read lock":         "加读锁",
	"read unlock":       "解读锁",
	"semaphore acquire": "获取信号量",
	"semaphore release": "释放信号量",
	"WaitGroup add":     "WaitGroup 计数",
	"WaitGroup wait":    "WaitGroup 归零",
	"Cond wait":         "条件变量",
	"Cond signal":       "通知条件变量",
	"Once":              "Once 调用",
	"sleep":             "休眠",
	"timer":             "定时器",
	"spawn":             "创建任务",
	"join":              "子任务汇合",
	"yield":             "让出",
	"checkpoint":        "检查点",
	"block":             "阻塞调用",
	"submit":            "提交作业",
	"socket read":       "读套接字",
	"socket write":      "写套接字",
	"read the clock":    "读取时钟",
	"atomic":            "原子操作",
	"group wait":        "组内任务结束",
	"configure":         "修改配置",
	"look up a key":     "按键查找",
	"inspect":           "查看状态",
	"begin a job":       "开始作业",
	"finish a job":      "完成作业",
	"withdraw a job":    "撤回作业",
	"shut down":         "关闭运行时",
	"return":            "返回",
	"tell the test":     "向测试报告",
	"bind or connect":   "绑定或连接",
	"socket close":      "关闭套接字",
}

var chineseVerdicts = map[string]string{
	"passed":       "通过",
	"skipped":      "已跳过",
	"failed":       "失败",
	"panicked":     "发生 panic",
	"deadlock":     "死锁",
	"leaked tasks": "任务泄漏",
	"step limit":   "超出步数上限",
	"uncontrolled": "不受控",
	"diverged":     "重放偏离",
	"timed out":    "超时",
	"data race":    "数据竞争",
}
