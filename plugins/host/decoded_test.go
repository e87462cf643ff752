package host

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk/pluginv1"
)

// recorder is a plugin that asks for decoded batches, and keeps them.
type recorder struct {
	grpc.ClientStream
	batches []*pluginv1.Batch
	answers chan *pluginv1.Response
}

func (*recorder) Describe(context.Context, *pluginv1.DescribeRequest, ...grpc.CallOption) (*pluginv1.Description, error) {
	return &pluginv1.Description{}, nil
}

func (r *recorder) Run(context.Context, ...grpc.CallOption) (pluginv1.Format_RunClient, error) {
	r.answers = make(chan *pluginv1.Response, 1)
	return r, nil
}

func (r *recorder) Send(request *pluginv1.Request) error {
	if batch := request.GetBatch(); batch != nil {
		r.batches = append(r.batches, proto.CloneOf(batch))
	}
	r.answers <- &pluginv1.Response{Done: true}
	return nil
}

func (r *recorder) Recv() (*pluginv1.Response, error) {
	if response := <-r.answers; response != nil {
		return response, nil
	}
	return nil, io.EOF
}

func (r *recorder) CloseSend() error { close(r.answers); return nil }

func (r *recorder) trace() (lines []string) {
	for _, batch := range r.batches {
		for _, event := range batch.GetEvents() {
			lines = append(lines, describeDecoded(batch, event))
		}
	}
	return lines
}

func describeDecoded(batch *pluginv1.Batch, event *pluginv1.Event) string {
	switch kind := event.GetKind().(type) {
	case *pluginv1.Event_Begin:
		_, number, _ := strings.Cut(kind.Begin.GetGtid(), ":")
		return "begin #" + number + word(kind.Begin.GetImplicit(), "implicit") + word(kind.Begin.GetXa() != "", kind.Begin.GetXa())
	case *pluginv1.Event_Query:
		return fmt.Sprintf("query %.6s", kind.Query)
	case *pluginv1.Event_Row:
		return fmt.Sprint(kind.Row.GetOperation(), " ", batch.GetTables()[kind.Row.GetTable()].GetName(), " ", len(kind.Row.GetBefore()), len(kind.Row.GetAfter()))
	case *pluginv1.Event_Statement:
		return fmt.Sprintf("%s %s %.12s", kind.Statement.GetDatabase(), kind.Statement.GetCharset(), kind.Statement.GetSql().GetText())
	case *pluginv1.Event_End:
		return kind.End.GetOutcome().String() + word(kind.End.GetXid() != 0, "xid")
	default:
		return cmp.Or(word(event.GetContext() != nil, "context"), word(event.GetIncident() != nil, "incident"))[1:]
	}
}

func recordDecoded(t *testing.T, names string) *recorder {
	events, r := library(t), new(recorder)
	plugin, err := Attach("decoded", r)
	if err != nil {
		t.Fatal(err)
	}
	tr := newTrial(t, plugin)
	for name := range strings.FieldsSeq(names) {
		tr.feedAll(events[name])
	}
	tr.finish(sdk.EndOfInput)
	return r
}

func TestDecodedEvents(t *testing.T) {
	r := recordDecoded(t, "format Gtid CREATE Gtid BEGIN query map-kinds rows-kinds map-files rows-files Intvar INSERT Xid "+prepared+" Gtid XA-COMMIT Incident")
	compareLines(t, r.trace(), []string{
		"begin #4 implicit", "sample utf8mb4 CREATE TABLE", "COMMITTED",
		"begin #4", "query INSERT", "INSERT kinds 0 18", "INSERT kinds 0 18", "query ", "INSERT files 0 2", "context", "sample utf8mb4 INSERT INTO ", "COMMITTED xid",
		"begin #4 " + kept, "INSERT files 0 2", "XA_PREPARED", "begin #4 implicit " + kept, "XA_COMMITTED",
		"begin # implicit", "incident", "COMMITTED",
	})
}

func TestDecodedBatchesAreSmallAndSelfContained(t *testing.T) {
	const statements = 3000
	r := recordDecoded(t, "format Gtid BEGIN "+strings.Repeat("map-kinds rows-kinds map-files rows-files ", statements)+"Xid")
	want := "begin #4," + strings.Repeat("INSERT kinds 0 18,INSERT kinds 0 18,INSERT files 0 2,", statements) + "COMMITTED xid"
	compareLines(t, r.trace(), strings.Split(want, ","))
	if len(r.batches) < statements*38/(maxBatchValues+18) {
		t.Errorf("only %d batches", len(r.batches))
	}
}
