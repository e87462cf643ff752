package host

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// PathVariable lists folders that hold plugins.
const PathVariable = "MYSQLBINLOG_PLUGIN_PATH"

const executablePrefix = "mysqlbinlog-"

// Command says how to start a plugin.
type Command struct {
	// Name is what messages call it.
	Name string
	Path string
	Args []string
}

// IsPath reports whether a format's name is the path of an executable.
func IsPath(name string) bool { return strings.ContainsAny(name, "/"+string(filepath.Separator)) }

// Find looks for the executable of a format that is not bundled.
func Find(name string) (command Command, found bool) {
	for _, folder := range searchPath() {
		if path, err := exec.LookPath(filepath.Join(folder, executablePrefix+name)); err == nil {
			return Command{Name: name, Path: path}, true
		}
	}
	return Command{}, false
}

// Unusable explains a file that has a plugin's name and place and was not found,
// such as a download that lost its permission to execute.
func Unusable(name string) error {
	for _, folder := range searchPath() {
		path := filepath.Join(folder, executablePrefix+name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return fmt.Errorf("format %q: %s is not executable", name, path)
		}
	}
	return nil
}

// List returns the plugins that Find can find, by name. It starts none of them.
func List() (commands []Command) {
	var names []string
	for _, folder := range searchPath() {
		entries, _ := os.ReadDir(folder) // PATH may name folders that do not exist
		for _, entry := range entries {
			if name, found := strings.CutPrefix(entry.Name(), executablePrefix); found && name != "" {
				if runtime.GOOS == "windows" {
					name = strings.TrimSuffix(name, filepath.Ext(name))
				}
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if command, found := Find(name); found {
			commands = append(commands, command)
		}
	}
	return commands
}

// searchPath never leads to the working directory by default or by a stray
// separator: logs are often read in folders that others can write to.
func searchPath() (folders []string) {
	if self, err := os.Executable(); err == nil {
		folders = append(folders, filepath.Dir(self))
	}
	for _, folder := range filepath.SplitList(os.Getenv(PathVariable)) {
		if absolute, err := filepath.Abs(folder); err == nil && filepath.Clean(folder) != "." {
			folders = append(folders, absolute)
		}
	}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}
