package sdk

import (
	"cmp"

	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk/pluginv1"
)

// link is the way back to the host. Only one goroutine sends at a time.
type link struct {
	stream pluginv1.Format_RunServer
}

// maxResponse keeps gRPC from holding copies of a huge value.
const maxResponse = 1 << 20

func (l *link) send(output []byte, warnings []string) error {
	return l.respond(output, &pluginv1.Response{Warnings: warnings})
}

// answer ends the answer to a request with what is left in out, or with failure.
func (l *link) answer(out *Output, failure error) error {
	defer out.reset()
	if out.err != nil {
		return out.err
	}
	last := &pluginv1.Response{Warnings: out.warnings, Done: failure == nil}
	if failure != nil {
		out.Buf = out.Buf[:min(out.kept, len(out.Buf))]
		last.Failure = cmp.Or(validText(failure.Error()), "failed")
	}
	return l.respond(out.Buf, last)
}

// respond sends output, the end of it in last.
func (l *link) respond(output []byte, last *pluginv1.Response) error {
	for ; len(output) > maxResponse; output = output[maxResponse:] {
		if err := l.stream.Send(&pluginv1.Response{Output: output[:maxResponse]}); err != nil {
			return err
		}
	}
	last.Output = output
	return l.stream.Send(last)
}
