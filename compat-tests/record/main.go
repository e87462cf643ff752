// Command record remakes compat-tests/testdata with the real servers and tools.
//
//	go run ./compat-tests/record              the expected output, from the logs as they are
//	go run ./compat-tests/record -logs REGEXP first the logs whose names match, from their SQL
package main

import (
	"flag"
	"regexp"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

func main() {
	logs := flag.String("logs", "", "remake the logs whose names match this `regexp`")
	flag.Parse()
	harness.Script(func(t harness.T) {
		if *logs != "" {
			pattern, err := regexp.Compile(*logs)
			must(t, err)
			recordLogs(t, pattern)
		}
		recordExpected(t)
	})
}

func must(t harness.T, err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}
