package view

import "github.com/gmp/gmp/internal/observe/trace"

// action says "lock a.mu".
func (r *replay) action(reason string, objects ...string) line {
	var named []line
	for _, object := range objects {
		if object != "" {
			named = append(named, code(object))
		}
	}
	text := Text{verb(reason, named != nil), choose(named != nil, "{1}（{0}）", "{1}")}
	return r.lang.compose(text, r.lang.list(named), line{{Text: printable(r.lang.operation(reason))}})
}

func (r *replay) tellState(t trace.TaskAtEnd, fails bool) line {
	var awaited []line
	for _, id := range t.WaitsFor {
		awaited = append(awaited, r.mention(id))
	}
	var text Text
	switch {
	case fails && t.State == "runnable":
		text = Text{"{0} fails here", "{0} 在此失败"}
	case t.State == "unstarted":
		text = Text{"{0} has not started", "{0} 尚未开始"}
	case t.State == "ended":
		text = Text{"{0} has ended", "{0} 已结束"}
	case t.State == "runnable" && t.Reason == "":
		text = Text{"{0} can run", "{0} 可以运行"}
	case t.State == "runnable":
		text = Text{"{0} is about to {1}", "{0} 可以运行，当前操作是{1}"}
	case t.State != "blocked":
		text = Text{"{0}: {3}", "{0}：{3}"}
	case t.Reason == "":
		text = Text{"{0} is blocked", "{0} 已阻塞"}
	case awaited == nil:
		text = Text{"{0} is blocked at “{1}”", "{0} 阻塞于{1}"}
	default:
		text = Text{"{0} is blocked at “{1}”, and waits for {2}", "{0} 阻塞于{1}，在等待 {2}"}
	}
	return r.lang.compose(text, r.mention(t.ID), r.action(t.Reason, t.Objects...), r.lang.list(awaited), code(t.State))
}

func (r *replay) tellEpisode(e trace.Episode) line {
	action := r.action(e.Reason, e.Object)
	if e.Reason == "" {
		action = line{{Text: r.lang.Of(Text{"run", "运行"})}}
	}
	var text Text
	switch {
	case e.Kind == "switch" && e.Next == 0:
		text = Text{"{0} is stopped before it can {1}", "{0} 在{1}之前被暂停"}
	case e.Kind == "switch":
		text = Text{"{0} is stopped before it can {1}, so that {2} runs", "{0} 在{1}之前被暂停，改为运行 {2}"}
	case e.Kind == "pause":
		text = Text{"{0} is held back for {3} of virtual time, before it can {1}", "{0} 在{1}之前被搁置了 {3}（虚拟时间）"}
	case e.Kind == "block" && e.Reason == "":
		text = Text{"{0} blocks", "{0} 阻塞"}
	case e.Kind == "block":
		text = Text{"{0} blocks at “{1}”", "{0} 阻塞于{1}"}
	case e.Kind == "fail":
		text = Text{"{0} fails", "{0} 失败"}
	case e.Reason == "":
		text = Text{"{0} runs", "{0} 运行"}
	default:
		text = Text{"{0} goes on to {1}", "{0} 执行{1}"}
	}
	return r.lang.compose(text, r.mention(e.Task), action, r.mention(e.Next), line{{Text: brief(max(e.For, 0))}})
}
