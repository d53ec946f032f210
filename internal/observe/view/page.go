package view

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"
	"text/template"
)

//go:embed page
var assets embed.FS

// scripts are joined into one module, in this order.
var scripts = []string{
	"dom.js", "load.js", "replay.js", "sentence.js", "lists.js", "axis.js", "overview.js", "diagram.js", "motion.js",
	"summary.js", "search.js", "ending.js", "traffic.js", "player.js", "main.js",
}

// pageData is all that the scripts know, but for the columns' contents.
type pageData struct {
	From      int64             `json:"from"`
	To        int64             `json:"to"`
	Procs     int               `json:"procs"`
	Scripted  bool              `json:"scripted"`
	Explored  bool              `json:"explored"`
	Columns   []column          `json:"columns"`
	Texts     []string          `json:"texts"`
	States    []string          `json:"states"`
	Sentences []string          `json:"sentences"`
	Marks     []string          `json:"marks"`
	Bars      []string          `json:"bars"`
	Labels    map[string]string `json:"labels"`
	Summary   summary           `json:"summary"`
}

// WritePage writes a web page that needs no other file. See [View.Fit] for how
// much one can hold.
func (v View) WritePage(w io.Writer) error {
	r := newReplay(v.Trace)
	rec := &recording{explored: r.explored != nil, textRefs: map[string]int64{}}
	if err := r.play(v, rec); err != nil {
		return err
	}
	data := pageData{
		Procs: len(r.procs), Scripted: v.Scripted, Explored: rec.explored,
		Texts: rec.texts, States: stateNames, Marks: marks[:], Bars: bars[:],
		Labels: map[string]string{}, Summary: v.summarize(r),
	}
	data.From, data.To = v.bounds()
	for _, sentence := range sentences {
		data.Sentences = append(data.Sentences, v.Lang.Of(sentence))
	}
	for name, label := range labels {
		data.Labels[name] = v.Lang.Of(label)
	}
	var packed string
	data.Columns, packed = rec.pack()
	// What comes from the trace is only in here, where Marshal escapes every "<".
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	var script strings.Builder
	for _, name := range scripts {
		script.WriteString(asset(name))
	}
	hash := sha256.Sum256([]byte(script.String()))
	page := template.Must(template.New("").Option("missingkey=error").Parse(asset("page.html")))
	return page.Execute(w, map[string]any{
		"Lang": v.Lang.Of(Text{"en", "zh-CN"}), "Title": printable(v.Title), "Intro": v.Intro, "L": data.Labels,
		"Scripted": v.Scripted, "Explored": data.Explored,
		"Style": asset("page.css"), "Script": script.String(), "ScriptHash": base64.StdEncoding.EncodeToString(hash[:]),
		"Data": string(encoded), "Packed": packed,
	})
}

// asset drops carriage returns, as a browser does before it hashes a script.
func asset(name string) string {
	text, err := assets.ReadFile("page/" + name)
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(text), "\r", "")
}
