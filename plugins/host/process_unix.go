//go:build unix

package host

import (
	"os"
	"os/signal"
	"syscall"
)

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // the group may be empty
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
