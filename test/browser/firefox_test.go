package browser_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/websocket"

	"github.com/gmp/gmp/internal/verify/rig"
)

// firefox speaks WebDriver BiDi, which Firefox has built in.
type firefox struct {
	conn *websocket.Conn
	tab  string
	sent int
}

type object = map[string]any

// firefoxSettings keep it off the network.
const firefoxSettings = `
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
`

func startFirefox(t *testing.T) *firefox {
	path, err := exec.LookPath("firefox-esr")
	if err != nil {
		path, err = exec.LookPath("firefox")
	}
	if err != nil {
		t.Skip("neither firefox-esr nor firefox is on PATH")
	}
	const origin = "http://localhost"
	profile := t.TempDir()
	rig.Check(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o600))
	ctx, kill := context.WithTimeout(context.Background(), rig.TimeLeft(t))
	cmd := exec.CommandContext(ctx, path, "--headless", "--no-remote", "--profile", profile,
		"--remote-debugging-port", "0", "--remote-allow-origins", origin, "about:blank")
	cmd.Env = append(os.Environ(), "HOME="+profile)
	log, err := cmd.StderrPipe()
	rig.Check(t, err)
	rig.Check(t, cmd.Start())
	f := new(firefox)
	t.Cleanup(func() {
		defer kill()
		if f.conn == nil || f.call("browser.close", object{}, nil) != nil {
			kill()
		}
		cmd.Wait()
	})

	var address, said string
	for lines := bufio.NewScanner(log); address == ""; {
		if !lines.Scan() {
			t.Fatalf("Firefox has ended:\n%s", said)
		}
		said += lines.Text() + "\n"
		_, address, _ = strings.Cut(lines.Text(), "WebDriver BiDi listening on ")
	}
	go io.Copy(io.Discard, log)
	f.conn, err = websocket.Dial(address+"/session", "", origin)
	rig.Check(t, err)
	rig.Check(t, f.call("session.new", object{"capabilities": object{}}, nil))
	var opened struct{ Context string }
	rig.Check(t, f.call("browsingContext.create", object{"type": "tab"}, &opened))
	f.tab = opened.Context
	return f
}

// call gets no message but its reply, since it subscribes to no events.
func (f *firefox) call(method string, params object, result any) error {
	f.sent++
	if err := websocket.JSON.Send(f.conn, object{"id": f.sent, "method": method, "params": params}); err != nil {
		return err
	}
	var reply struct {
		Error, Message string
		Result         json.RawMessage
	}
	switch err := websocket.JSON.Receive(f.conn, &reply); {
	case err != nil:
		return err
	case reply.Error != "":
		return fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
	case result == nil:
		return nil
	}
	return json.Unmarshal(reply.Result, result)
}

func (f *firefox) navigate(url string) error {
	return f.call("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"}, nil)
}

func (f *firefox) evaluate(expression string) (string, error) {
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := f.call("script.evaluate", object{"expression": expression, "target": object{"context": f.tab}, "awaitPromise": true}, &reply)
	if reply.ExceptionDetails != nil {
		err = fmt.Errorf("%s in %s", reply.ExceptionDetails.Text, expression)
	}
	return reply.Result.Value, err
}

const shiftKey, controlKey = "\ue008", "\ue009"

// act performs the actions of one device, with a modifier key down unless that is "".
func (f *firefox) act(modifier, device string, actions ...object) error {
	perform := func(device string, actions ...object) error {
		return f.call("input.performActions", object{"context": f.tab, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
	}
	if modifier != "" {
		if err := perform("key", object{"type": "keyDown", "value": modifier}); err != nil {
			return err
		}
		defer perform("key", object{"type": "keyUp", "value": modifier})
	}
	return perform(device, actions...)
}

func shiftKeyIf(shift bool) string {
	if shift {
		return shiftKey
	}
	return ""
}

func (f *firefox) press(key rune, shift bool) error {
	return f.act(shiftKeyIf(shift), "key", object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
}

func (f *firefox) drag(x, y, toX int, shift bool) error {
	return f.act(shiftKeyIf(shift), "pointer",
		object{"type": "pointerMove", "x": x, "y": y}, object{"type": "pointerDown", "button": 0},
		object{"type": "pointerMove", "x": toX, "y": y}, object{"type": "pointerUp", "button": 0})
}

func (f *firefox) wheel(x, y, delta int) error {
	return f.act(controlKey, "wheel", object{"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": delta})
}

func (f *firefox) resize(width, height int) error {
	return f.call("browsingContext.setViewport", object{"context": f.tab, "viewport": object{"width": width, "height": height}}, nil)
}

func (f *firefox) screenshot() ([]byte, error) {
	var reply struct{ Data []byte }
	err := f.call("browsingContext.captureScreenshot", object{"context": f.tab, "origin": "document"}, &reply)
	return reply.Data, err
}
