//go:build unix

package host

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // the group may be empty
}

// startWatchdog covers the one end that the host cannot see coming, SIGKILL. A
// shell in the plugin's process group waits for the host's end of a pipe to
// close, then removes the socket and kills the group. Without a shell, the
// plugin is left to notice its broken stream.
func startWatchdog(leader *os.Process, socketDir string) (reap func()) {
	watchdog := exec.Command("/bin/sh", "-c", `trap '' HUP; read _; rm -rf -- "$1"; kill -KILL 0`, "mysqlbinlog-watchdog", socketDir)
	watchdog.Env = []string{"PATH=/usr/bin:/bin"}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Pid}
	if _, err := watchdog.StdinPipe(); err != nil || watchdog.Start() != nil {
		return func() {}
	}
	return func() { _ = watchdog.Wait() } // it has been killed
}

// guard stops the plugin before a signal ends the host, and makes a closed pipe
// an error of the write, until release is called.
func guard(p *process) (release func()) {
	fatal, brokenPipe := make(chan os.Signal, 1), make(chan os.Signal, 1)
	for _, number := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(number) {
			signal.Notify(fatal, number)
		}
	}
	if !signal.Ignored(syscall.SIGPIPE) {
		signal.Notify(brokenPipe, syscall.SIGPIPE)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		if number, received := (<-fatal).(syscall.Signal); received {
			p.mutex.Lock() // for good: nobody is to report this as the plugin's failure
			p.stopLocked()
			signal.Reset(number)
			_ = syscall.Kill(os.Getpid(), number) // cannot fail for our own process
			select {}
		}
	}()
	return func() {
		signal.Stop(brokenPipe)
		signal.Stop(fatal)
		close(fatal)
		<-done
	}
}

// maxSocketParent leaves room for two generated names in the 104 bytes that a
// socket's path may have.
const maxSocketParent = 60

// socketParent is where the socket's private folder is made.
func socketParent() string {
	if folder := os.TempDir(); len(folder) <= maxSocketParent {
		return folder
	}
	return "/tmp"
}
