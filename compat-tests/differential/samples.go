package differential

import (
	"path/filepath"
	"regexp"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

var seriesSuffix = regexp.MustCompile(`(-\d\.\d)?(\.\d)?\.binlog$`)

// Samples groups the logs of testdata by the name that they were kept under.
func Samples(t harness.T) map[string][]string {
	t.Helper()
	paths, err := filepath.Glob(harness.Testdata(t, "*.binlog"))
	must(t, err)
	groups := map[string][]string{}
	for _, path := range paths {
		name := seriesSuffix.ReplaceAllString(filepath.Base(path), "$1")
		groups[name] = append(groups[name], path)
	}
	return groups
}
