package view

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gmp/gmp/internal/observe/trace"
)

// A summary is a replay's figures, in words, for the page or a terminal.
type summary struct {
	About    string   `json:"about"`
	Warnings []string `json:"warnings"`
	Tables   []table  `json:"tables"`
	Ending   *ending  `json:"ending,omitempty"`
	Traffic  *traffic `json:"traffic,omitempty"`
}

// WriteSummary writes the summary as text.
func (v View) WriteSummary(w io.Writer) error {
	r := newReplay(v.Trace)
	if err := r.play(v, indifferent{}); err != nil {
		return err
	}
	s := v.summarize(r)
	var b strings.Builder
	fmt.Fprintln(&b, s.About)
	for _, warning := range s.Warnings {
		fmt.Fprintln(&b, warning)
	}
	if s.Ending != nil {
		s.Ending.write(&b, v.Lang)
	}
	for _, t := range s.Tables {
		t.write(&b)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (v View) summarize(r *replay) summary {
	y, lang, info := r.tally, v.Lang, v.Trace.Info
	from, to := v.bounds()
	s := summary{Warnings: v.warnings(y.dropped)}
	s.About = printable(lang.sprintf(Text{
		"%d events from %s to %s; %d processors, %s policy, %s engine, %s",
		"%d 个事件，从 %s 到 %s；%d 个处理器，%s 策略，%s 引擎，%s",
	}, y.events, brief(from), brief(to), info.Procs, info.Policy, info.Engine, info.GoVersion))
	if v.Scripted {
		s.About = lang.sprintf(Text{"Played on the scheduler: %d processors, %s policy", "在真实的调度器上演示：%d 个处理器，%s 策略"}, info.Procs, info.Policy)
		return s
	}
	if r.explored != nil {
		v.summarizeExplored(r, &s)
		return s
	}
	waits := y.waitTable(lang)
	if v.Trace.Version == 1 && y.counts[trace.Timer] > 0 {
		waits.Note = lang.Of(Text{
			"This trace is from an older gmp: its waits leave out the time that a timer was overdue.",
			"该跟踪文件来自旧版 gmp：等待时间不含定时器到期后被耽误的时间。"})
	}
	s.Tables = withRows(
		y.totals(lang),
		y.utilisation(lang, r.procs, to-from),
		y.delayTable(lang),
		waits,
		y.runs.table(lang, Text{"Longest runs without a switch", "最长的连续运行"}),
		y.stalls.table(lang, Text{"Longest stalls", "最长的停滞"}),
		y.parkTable(lang),
		r.tree.table(lang, r.group),
	)
	return s
}

// Warnings says what is missing from the whole trace.
func (v View) Warnings() []string { return v.warnings(count(v.Trace.Dropped)) }

func (v View) warnings(dropped int64) (all []string) {
	if v.Trace.CutShort {
		all = append(all, v.Lang.Of(Text{
			"Warning: the trace is cut short, as by a crash or an exit. Its last moments may be incomplete.",
			"警告：跟踪文件不完整（程序可能已崩溃或直接退出），最后一段时间的事件可能缺失。"}))
	}
	if dropped > 0 {
		all = append(all, v.Lang.sprintf(Text{
			"Warning: %d events were dropped because they came faster than they could be written. The figures leave them out.",
			"警告：事件产生的速度超过写出的速度，有 %d 个被丢弃，统计数字不包含它们。"}, dropped))
	}
	return all
}

func (y *tally) totals(lang Lang) table {
	t := table{Title: lang.Of(Text{"Totals", "总计"})}
	running, known := 0.0, y.capacity
	for _, u := range y.usage {
		running, known = running+float64(u.running), known-float64(u.lost)
	}
	t.add(lang.Of(Text{"Utilisation", "利用率"}), percent(running, known))
	for _, c := range []struct {
		name Text
		n    int64
	}{
		{Text{"Tasks spawned", "创建的任务"}, y.counts[trace.Spawn]},
		{Text{"Switches", "切换"}, y.counts[trace.Run]},
		{Text{"Migrations", "迁移"}, y.migrations},
		{Text{"Steals", "窃取"}, y.counts[trace.Steal]},
		{Text{"Tasks stolen", "被窃取的任务"}, y.stolen},
		{Text{"Spills", "溢出"}, y.counts[trace.Spill]},
		{Text{"Hand-offs", "交接"}, y.counts[trace.Handoff]},
		{Text{"Preemptions", "抢占"}, y.counts[trace.Preempt]},
		{Text{"Throttles", "限流"}, y.counts[trace.Throttle]},
		{Text{"Stalls", "停滞"}, y.counts[trace.Stall]},
	} {
		t.add(lang.Of(c.name), decimal(c.n))
	}
	return t
}

func (y *tally) utilisation(lang Lang, procs []*processor, length int64) table {
	t := lang.table(Text{"Processors", "处理器"}, Text{"|running|spinning|runs", "|运行|自旋|运行次数"})
	for _, p := range procs {
		u := y.usageOf(p)
		known := float64(length - u.lost)
		t.add(p.String(), percent(float64(u.running), known), percent(float64(u.spinning), known), decimal(u.runs))
	}
	return t
}

func (y *tally) delayTable(lang Lang) table {
	t := table{Title: lang.Of(Text{"Wait to run", "运行前等待"})}
	n := y.delays.total
	if n == 0 {
		return t
	}
	t.add(lang.Of(Text{"waits", "次数"}), decimal(n))
	for _, percentile := range []int64{50, 90, 99} {
		t.add("p"+decimal(percentile), brief(y.delays.at((n*percentile-1)/100)))
	}
	t.add(lang.Of(Text{"max", "最长"}), brief(y.delays.at(n-1)))
	return t
}

func (l longest) table(lang Lang, title Text) table {
	t := lang.table(title, Text{"task|for|at|on", "任务|时长|时刻|处理器"})
	for _, e := range l {
		where := lang.Of(Text{"not yet", "尚未运行"})
		if e.proc != nil {
			where = e.proc.String()
		}
		t.Rows = append(t.Rows, row{
			Cells: []string{e.name(), e.duration(), brief(e.at), where},
			Links: []link{{At: e.at, Task: e.task.row}},
		})
	}
	return t
}

// waitTable leads to the part of each wait that explains it, which is seldom its start.
func (y *tally) waitTable(lang Lang) table {
	t := y.waits.table(lang, Text{"Longest waits to run", "最长的运行前等待"})
	t.Header = strings.Split(lang.Of(Text{"task|for|at|ran on|longest behind|for", "任务|时长|时刻|运行于|最久的占用者|占用"}), "|")
	t.Wide = true
	for i, e := range y.waits {
		row, h := &t.Rows[i], e.behind
		if h.task == nil {
			row.Cells = append(row.Cells, "-", "-")
			continue
		}
		row.Links = []link{{At: h.from, Task: e.task.row}, {Cell: len(row.Cells), At: h.from, Task: h.task.row}}
		row.Cells = append(row.Cells, h.alias.String(), brief(h.length()))
	}
	return t
}

func (y *tally) parkTable(lang Lang) table {
	t := lang.table(Text{"Where tasks park longest", "挂起最久的位置"}, Text{"on|parks|total", "等待|次数|总时长"})
	reasons := slices.SortedFunc(maps.Keys(y.parks), func(a, b string) int {
		return cmp.Or(cmp.Compare(y.parks[b].time, y.parks[a].time), cmp.Compare(a, b))
	})
	for _, why := range reasons[:min(len(reasons), listLength)] {
		t.add(why, decimal(y.parks[why].count), brief(y.parks[why].time))
	}
	return t
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }

func percent(part, whole float64) string {
	if whole <= 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*min(part/whole, 1))
}
