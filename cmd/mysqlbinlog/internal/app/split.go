package app

import "github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/flow"

func (r *run) withStatementLimit(next flow.Sink) flow.Sink { return next }
