package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestListsTheOutermostTestsThatDiffer(t *testing.T) {
	results := func(events ...string) map[test]result {
		var text strings.Builder
		for _, e := range events {
			name, rest, _ := strings.Cut(e, " ")
			action, output, _ := strings.Cut(rest, " ")
			fmt.Fprintf(&text, `{"Package":"p","Test":%q,"Action":%q,"Output":%q}`+"\n", name, action, output)
		}
		parsed, err := parse([]byte(text.String()))
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	plain := results("TestSame pass", "TestAlarm/sub pass", "TestAlarm pass", "TestTwice fail", "TestTwice pass", "TestLost/sub pass", "TestLost pass", " fail")
	explored := results("TestSame output  gmp: passed 9 schedules", "TestSame pass", "TestAlarm/sub fail", "TestAlarm output  gmp: deadlock", "TestAlarm fail",
		"TestTwice pass", "TestLost output  gmp: UNCONTROLLED", "TestLost pass", " fail")
	var got strings.Builder
	compare(&got, plain, explored, false)
	const want = "p\tTestAlarm\tpass\tfail\tdeadlock\np\tTestLost/sub\tpass\tnone\t\np\tTestTwice\tfail\tpass\t\n4 tests, 2 explored, 3 with another verdict\n"
	if got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &got, want)
	}
}
