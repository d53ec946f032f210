package measure

import (
	"fmt"
	"io"
	"os"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Progress hears how far a measurement has come. It is called only between
// samples, and must do nothing in the background, which would disturb them.
type Progress interface {
	Start(steps int)
	Describe(next string)
	Advance(steps int)
	Finish()
}

// NewProgress shows a bar if w is a terminal, and otherwise a line for each stage.
func NewProgress(w io.Writer) Progress {
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return &progressBar{w: w}
	}
	return &progressLog{w: w}
}

// progressBar ignores errors: failing to draw is no reason to lose a measurement.
type progressBar struct {
	w   io.Writer
	bar *progressbar.ProgressBar
}

func (p *progressBar) Start(steps int) {
	p.bar = progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(p.w),
		progressbar.OptionSetWidth(30),
		progressbar.OptionSetPredictTime(false), // Steps differ too much in length.
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionClearOnFinish())
}

func (p *progressBar) Describe(next string) { p.bar.Describe(fmt.Sprintf("%-24s", next)) }
func (p *progressBar) Advance(steps int)    { p.bar.Add(steps) }
func (p *progressBar) Finish()              { p.bar.Finish() }

type progressLog struct {
	w           io.Writer
	done, total int
}

func (p *progressLog) Start(steps int)   { p.done, p.total = 0, steps }
func (p *progressLog) Advance(steps int) { p.done += steps }
func (p *progressLog) Finish()           {}

func (p *progressLog) Describe(next string) {
	fmt.Fprintf(p.w, "%3.0f%% %s\n", 100*ratio(p.done, p.total), next)
}
