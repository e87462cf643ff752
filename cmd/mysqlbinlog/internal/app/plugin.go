package app

import (
	"errors"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/flow"
)

func (r *run) describePlugins() error { return errors.New("formats are not supported") }

func (r *run) newPluginSink() (flow.Sink, error) { return nil, r.describePlugins() }
