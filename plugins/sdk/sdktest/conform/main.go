// Conform checks that a plugin, in any language, keeps to the protocol.
//
//	conform EXECUTABLE [KEY=VALUE...]
package main

import (
	"fmt"
	"os"

	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk/sdktest"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: conform EXECUTABLE [KEY=VALUE...]")
		os.Exit(2)
	}
	if err := sdktest.Conform(sdktest.Executable{Path: os.Args[1], Options: os.Args[2:]}); err != nil {
		fmt.Fprintf(os.Stderr, "%s breaks these rules:\n%v\n", os.Args[1], err)
		os.Exit(1)
	}
	fmt.Println(os.Args[1], "conforms")
}
