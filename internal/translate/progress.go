package translate

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

const (
	quietFor      = 2 * time.Second
	progressEvery = 5 * time.Second
)

// showProgress counts the packages that are compiled, by the size of a file, until linking begins or stop is
// called. It says nothing of a quick build. Unless always is set, it speaks only to a terminal.
func showProgress(name string, to io.Writer, always bool) (stop func()) {
	file, _ := to.(*os.File)
	live := file != nil && term.IsTerminal(int(file.Fd()))
	if !live && !always {
		return func() {}
	}
	quit, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		tick := time.NewTicker(notesInterval)
		defer tick.Stop()
		var shown int64
		defer func() {
			if live && shown > 0 {
				fmt.Fprint(to, "\x1b[K")
			}
		}()
		for next := time.Now().Add(quietFor); ; {
			select {
			case <-quit:
				return
			case <-tick.C:
			}
			info, err := os.Stat(name)
			if err != nil { // the linker removes it
				return
			}
			if info.Size() == shown || time.Now().Before(next) {
				continue
			}
			shown = info.Size()
			message := fmt.Sprintf("gmp: translated %d packages, which the build cache will keep", shown)
			if live { // the cursor goes back, so that other output writes over it
				fmt.Fprint(to, message+"\r")
			} else {
				fmt.Fprintln(to, message)
				next = time.Now().Add(progressEvery)
			}
		}
	}()
	return func() { close(quit); <-ended }
}
