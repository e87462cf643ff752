package options

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// defaultsOptions are the options that count only at the start of the command line.
type defaultsOptions struct {
	none, noLoginPaths, print          bool
	file, extraFile, suffix, loginPath *string
	// count is how many words they take.
	count int
}

func (p *parser) leadingOptions() defaultsOptions {
	var d defaultsOptions
	words := p.args[1:]
	for ; d.count < len(words); d.count++ {
		// Ours may stand anywhere, so that an alias can put it first.
		word := words[d.count]
		if strings.HasPrefix(word, "--compat=") {
			continue
		}
		if word == "--compat" && d.count+1 < len(words) {
			d.count++
			continue
		}
		if !p.takeLeading(&d, word) {
			break
		}
	}
	if d.count < len(words) && words[d.count] == "--print-defaults" {
		d.print = true
		d.count++
	}
	return d
}

func (p *parser) takeLeading(d *defaultsOptions, word string) bool {
	name, text, hasText := strings.Cut(word, "=")
	var target **string
	switch {
	case word == "--no-defaults" && *d == defaultsOptions{count: d.count}:
		d.none = true
		return true
	case word == "--no-login-paths" && p.tool.NoLoginPaths && !d.noLoginPaths && d.loginPath == nil:
		d.noLoginPaths = true
		return true
	case name == "--defaults-file" && !d.none:
		target = &d.file
	case name == "--defaults-extra-file" && !d.none:
		target = &d.extraFile
	case name == "--defaults-group-suffix" && (!d.none || p.tool.LoginFile):
		target = &d.suffix
	case name == "--login-path" && p.tool.LoginFile && !d.noLoginPaths:
		target = &d.loginPath
	}
	if target == nil || *target != nil || !hasText {
		return false
	}
	*target = &text
	return true
}

// withDefaults returns the option files' lines followed by the rest of the command line.
func (p *parser) withDefaults() ([]argument, error) {
	p.defaults = p.leadingOptions()
	args, err := p.readOptionFiles()
	if err != nil {
		p.report("[ERROR]", "", p.tool.Files.Fatal)
		return nil, exitFailure
	}
	// A --compat among the leading options has yet to be checked.
	for i := 1; i <= p.defaults.count; i++ {
		if name, text, hasText := strings.Cut(p.args[i], "="); name == "--compat" {
			if !hasText {
				text = p.args[i+1]
			}
			if err := p.onCompat(text); err != nil {
				return nil, err
			}
		}
	}
	args = append(args, p.commandLine(1+p.defaults.count)...)
	// After --no-defaults, MySQL's tools drop --print-defaults and run.
	if p.defaults.print && (!p.defaults.none || p.tool.MariaDBGrammar) {
		return nil, p.print(p.describe(args), exitSuccess)
	}
	return args, nil
}

func (p *parser) commandLine(from int) (args []argument) {
	for i := from; i < len(p.args); i++ {
		args = append(args, argument{text: p.args[i], index: i})
	}
	return args
}

func (p *parser) describe(args []argument) string {
	var b strings.Builder
	b.WriteString(p.path + " would have been started with the following arguments:\n")
	for _, arg := range args {
		if strings.HasPrefix(arg.text, "--password") && !p.tool.MariaDBGrammar {
			arg.text = "--password=*****"
		}
		b.WriteString(arg.text + " ")
	}
	return b.String() + "\n"
}

// optionFile is one place in the search order.
type optionFile struct {
	path     string
	required bool
}

// searchOrder lists the files that are read when --defaults-file is not given.
func (p *parser) searchOrder() []optionFile {
	var files []optionFile
	for _, path := range systemOptionFiles() {
		files = append(files, optionFile{path: path})
	}
	if dir := p.variable("HOME"); dir != "" {
		path := strings.TrimSuffix(dir, "/") + "/my.cnf"
		// A directory named twice is read once, in its later place.
		files = slices.DeleteFunc(files, func(f optionFile) bool { return f.path == path })
		files = append(files, optionFile{path: path})
	}
	if extra := p.defaults.extraFile; extra != nil {
		files = append(files, optionFile{p.absolute(*extra), true})
	}
	return append(files, optionFile{path: "~/.my.cnf"})
}

// variable reads MYSQL_NAME, or for MariaDB's tool first MARIADB_NAME.
func (p *parser) variable(name string) string {
	if text, ok := os.LookupEnv("MARIADB_" + name); ok && p.tool.MariaDBGrammar {
		return text
	}
	return os.Getenv("MYSQL_" + name)
}

// groups returns the names with, after them, their suffixed forms.
func (p *parser) groups(more ...string) []string {
	groups := append(strings.Fields(p.tool.Groups), more...)
	suffix := ""
	if p.defaults.suffix != nil {
		suffix = *p.defaults.suffix
	} else if p.tool.Files.SuffixVariable {
		suffix = p.variable("GROUP_SUFFIX")
	}
	if suffix != "" {
		for _, group := range groups {
			groups = append(groups, group+suffix)
		}
	}
	return groups
}

func (p *parser) readOptionFiles() ([]argument, error) {
	r := fileReader{parser: p, groups: p.groups()}
	var files []optionFile
	if p.defaults.file != nil {
		files = []optionFile{{p.absolute(*p.defaults.file), true}}
	} else if !p.defaults.none {
		files = p.searchOrder()
	}
	for _, file := range files {
		err := r.readFile(file.path, 0)
		if errors.Is(err, errUnreadable) {
			if !file.required {
				continue
			}
			p.report("[ERROR]", "", fmt.Sprintf(p.tool.Files.Missing, file.path))
		}
		if err != nil {
			return nil, err
		}
	}
	if p.tool.LoginFile && !p.defaults.noLoginPaths {
		if path := p.defaults.loginPath; path != nil {
			r.groups = p.groups(*path)
		}
		path := cmp.Or(os.Getenv("MYSQL_TEST_LOGIN_FILE"), defaultLoginFile())
		if err := r.readLoginFile(path); err != nil {
			return nil, err
		}
	}
	return r.args, nil
}

// expandHome replaces a leading ~ or ~USER, which the shell leaves alone after an equals sign.
func expandHome(path string) string {
	name, rest, found := strings.Cut(path, "/")
	if !found || !strings.HasPrefix(name, "~") {
		return path
	}
	if name == "~" {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	} else if account, err := user.Lookup(name[1:]); err == nil {
		return filepath.Join(account.HomeDir, rest)
	}
	return path
}

func (p *parser) absolute(path string) string {
	path = expandHome(path)
	if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = dir + string(filepath.Separator) + strings.TrimPrefix(path, "./")
	}
	return p.tidy(path)
}

// tidy shortens a path as MySQL's tools do before they open it or name it.
func (p *parser) tidy(path string) string {
	switch {
	case p.tool.MariaDBGrammar:
		return strings.NewReplacer("/./", "/", "//", "/").Replace(path)
	case strings.HasPrefix(path, "./"):
		return "./" + filepath.Clean(path)
	case path == "":
		return path
	}
	return filepath.Clean(path)
}
