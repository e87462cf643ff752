// Package harness runs our binary, the reference tools and real servers for
// the compatibility tests.
//
// A package that uses Shared servers hands its TestMain to Main. What is not
// installed is skipped in one line, or is a failure when CI=true.
package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// T is the part of testing.TB that the harness needs. Script gives one to
// commands that are not tests.
type T interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
}

// Main runs a package's tests, stops its shared servers and exits.
func Main(m *testing.M) {
	status := m.Run()
	stopShared()
	os.Exit(status)
}

var skipped sync.Map

// Missing skips the test because what it needs is absent. With CI=true it fails.
func Missing(t T, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI needs %s", what)
	}
	if _, said := skipped.LoadOrStore(what, true); !said {
		fmt.Printf("skipped the tests that need %s\n", what)
	}
	t.Skipf("needs %s", what)
}

// Scale multiplies a count of random cases by MYSQLBINLOG_TEST_SCALE.
func Scale(cases int) int {
	if factor, err := strconv.Atoi(os.Getenv("MYSQLBINLOG_TEST_SCALE")); err == nil {
		return cases * factor
	}
	return cases
}

// Seed is MYSQLBINLOG_TEST_SEED, or 1.
func Seed() uint64 {
	if seed, err := strconv.ParseUint(os.Getenv("MYSQLBINLOG_TEST_SEED"), 10, 64); err == nil {
		return seed
	}
	return 1
}

var moduleRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(out))), err
})

// Root joins elem to the top of the repository.
func Root(t T, elem ...string) string {
	t.Helper()
	root, err := moduleRoot()
	if err != nil {
		t.Fatalf("finding the module: %v", err)
	}
	return filepath.Join(root, filepath.Join(elem...))
}

// Testdata joins elem to compat-tests/testdata.
func Testdata(t T, elem ...string) string {
	t.Helper()
	return Root(t, "compat-tests", "testdata", filepath.Join(elem...))
}

// Corpus is a folder of other projects' binlogs in ../shared. It is no part of
// the repository, so the test is skipped without it, even in CI.
func Corpus(t T, name string) string {
	t.Helper()
	dir := Root(t, "..", "shared", name)
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("no corpus at %s", dir)
	}
	return dir
}

var ourBinary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("MYSQLBINLOG_TEST_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	return build(root)
})

// Binary is the path of our mysqlbinlog: MYSQLBINLOG_TEST_BINARY, or else a
// build of the working tree that all test packages share.
func Binary(t T) string {
	t.Helper()
	path, err := ourBinary()
	if err != nil {
		t.Fatalf("building mysqlbinlog: %v", err)
	}
	return path
}

func build(root string) (string, error) {
	// go test caches a result until a file that the test looked at changes.
	for _, dir := range []string{"cmd", "decode", "output", "plugins"} {
		_ = filepath.WalkDir(filepath.Join(root, dir), func(string, fs.DirEntry, error) error { return nil })
	}
	path := filepath.Join(root, "bin", "test", "mysqlbinlog")
	return path, locked(path, func() error {
		cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/mysqlbinlog")
		cmd.Dir = root
		return runQuietly(cmd)
	})
}

// locked calls prepare while no other test process prepares the same path.
func locked(path string, prepare func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(path + ".lock").Lock()
	if err != nil {
		return err
	}
	defer unlock()
	return prepare()
}

func runQuietly(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
